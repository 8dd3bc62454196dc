#pragma once

#include <optional>

#include "plan/landing/feed.h"

namespace tidemark {

// Lands a source that is read whole, in whichever way its settings say, and runs the tests. `additions` is a relation
// of the only rows that are new, where that is known.
void land_whole(NodePlanner& planner, const Feed& feed, const std::optional<Sql>& additions = {});

}  // namespace tidemark
