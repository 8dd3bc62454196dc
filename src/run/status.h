#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/run_log.h"
#include "run/workspace.h"

namespace tidemark {

struct NodeStatus {
    std::string name;
    const Node* node = nullptr;     // Null for one that the project no longer has, whose rows are still stored.
    std::vector<RunRecord> runs{};  // Oldest first.
    std::optional<Timestamp> last_success{};
    std::map<std::string, std::string> watermarks{};  // By source.
};

// The project's nodes in order, then the removed ones. It only reads. `most_runs` limits each node's list.
std::vector<NodeStatus> read_status(const Workspace& workspace, int most_runs);

}  // namespace tidemark
