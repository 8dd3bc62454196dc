#pragma once

#include <optional>

#include "plan/writers/history/history.h"

namespace tidemark {

// Writes a log's rows into its empty table. `repeats` gets the rows that begin no version.
void write_first_log(NodePlanner& planner, const History& history, const Sql& rows,
                     const std::optional<TableName>& repeats = {});

}  // namespace tidemark
