#pragma once

#include <functional>
#include <vector>

#include "cli/commands.h"
#include "cli/run_output.h"

namespace tidemark {

// Reads the project, runs the nodes that the options select, and gives `finish` their results. Gives the exit status.
int with_run(const GlobalOptions& global, const LoadOptions& options, const std::function<void(RunOptions&)>& adjust,
             const NodeListener& listener, const std::function<int(const std::vector<ShownResult>&)>& finish);

}  // namespace tidemark
