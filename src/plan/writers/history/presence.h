#pragma once

#include <functional>

#include "plan/writers/history/history.h"

namespace tidemark {

// What the caller does around a change to the stored presence. `keys` is a relation of the keys that may change.
using AroundChange = std::function<void(const Sql& keys, const std::function<void()>& change)>;

// Keeps in `history.versions` each run of consecutive copies in which a key stood with the same values. `rows` are
// dated by their copy. Copies may come late or be replaced, and one that the source has dropped stays.
void record_presence(NodePlanner& planner, const History& history, const Sql& rows, const AroundChange& around = {});

}  // namespace tidemark
