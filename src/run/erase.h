#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "run/workspace.h"

namespace tidemark {

struct Erased {
    std::map<std::string, std::int64_t> rows;  // How many were removed or changed, by node.
    std::vector<std::string> untraced;
};

// All or nothing, with every node locked.
Erased erase_keys(const Workspace& workspace, std::size_t node, const std::vector<std::string>& keys,
                  std::chrono::milliseconds patience);

}  // namespace tidemark
