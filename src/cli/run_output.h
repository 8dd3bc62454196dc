#pragma once

#include <vector>

#include "cli/commands.h"
#include "run/run.h"

namespace tidemark {

struct ShownResult {
    const Node* node;
    const NodeResult* result;
};

// Says on standard error how a node ended.
void print_progress(const Node& node, const NodeResult& result);

// Writes a run's result to standard output, and gives the exit status.
int finish_run(const std::vector<ShownResult>& lines, const std::vector<std::string>& notes, Format format);

}  // namespace tidemark
