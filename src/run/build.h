#pragma once

#include <string>
#include <vector>

#include "run/workspace.h"

namespace tidemark {

struct Script {
    std::string path;  // From the output folder.
    std::string text;
};

struct Scripts {
    Script setup;
    std::vector<Script> recurring;  // In running order.
};

// Writes the plans that `run` would carry out as scripts for the engine's own client. It only reads the warehouse.
Scripts build_scripts(const Workspace& workspace, Diagnostics& diagnostics);

}  // namespace tidemark
