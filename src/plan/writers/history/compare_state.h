#pragma once

#include "plan/writers/history/history.h"

namespace tidemark {

// The FULL rule: each key's newest row is compared with its last entry, and a difference is added after that entry.
void compare_state(NodePlanner& planner, const History& history, const Sql& rows);

}  // namespace tidemark
