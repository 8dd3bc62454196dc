#pragma once

#include "plan/writers/history/history.h"

namespace tidemark {

// The `snapshot_by` rule: the result of FULL loads of the source's copies in order, each at its own time.
void replay_copies(NodePlanner& planner, const History& history, const Sql& rows);

}  // namespace tidemark
