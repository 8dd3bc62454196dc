#pragma once

#include "plan/node_planner.h"

namespace tidemark {

// Reads only the files that are new or changed. Where a glob can match several, a hidden table keeps their rows by
// file, so that one file's can be replaced without reading the others.
void land_files(NodePlanner& planner, const ExtractedTable& table, const FileOrigin& origin);

}  // namespace tidemark
