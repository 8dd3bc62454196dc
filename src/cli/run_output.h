#pragma once

#include <vector>

#include "cli/commands.h"
#include "run/run.h"

namespace tidemark {

// Says on standard error how a node ended.
void print_progress(const Node& node, const NodeResult& result);

// Writes a run's result to standard output, and gives the exit status.
int finish_run(const Graph& graph, const Selection& selection, const std::vector<NodeResult>& results, Format format);

}  // namespace tidemark
