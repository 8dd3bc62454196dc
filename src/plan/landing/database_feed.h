#pragma once

#include "plan/node_planner.h"

namespace tidemark {

// Reads by the cursor where there is one, and reconciles by digests of key ranges.
void land_database_table(NodePlanner& planner, const ExtractedTable& table, const DatabaseOrigin& origin);

}  // namespace tidemark
