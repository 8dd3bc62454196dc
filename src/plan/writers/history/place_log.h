#pragma once

#include "plan/writers/history/history.h"

namespace tidemark {

// The INCREMENTAL and TRANSACTIONAL rules: every row is placed at its time among all that were ever read.
void place_log(NodePlanner& planner, const History& history, const Sql& rows);

// The FULL_LOG rule: from a key's oldest row on, the source's rows replace the stored timeline.
void replace_log(NodePlanner& planner, const History& history, const Sql& rows);

}  // namespace tidemark
