#pragma once

#include "plan/node_planner.h"

namespace tidemark {

// Brings a table from another database or from files, and lands it as a mirror, as changes or as snapshots.
void plan_extracted_table(NodePlanner& planner, const ExtractedTable& table);

}  // namespace tidemark
