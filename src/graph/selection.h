#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace tidemark {

// Flags by the nodes' places in the graph.
struct Selection {
    std::vector<bool> named;     // Matched by a selector itself.
    std::vector<bool> included;  // Those, and the ones that a `+` adds.
};

// A selector is `name`, `+name`, `name+`, `tag:NAME` or a glob. None selects every node. Throws UsageError for one
// that matches nothing.
Selection select_nodes(const Graph& graph, const std::vector<std::string>& selectors);

// The one node of that name, or the entity if a table has the name too. Throws UsageError if there is none.
std::size_t node_named(const Graph& graph, const std::string& name);

}  // namespace tidemark
