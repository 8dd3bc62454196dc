#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "graph/graph.h"

namespace tidemark {

// Calls `work` once for each included node, after it has returned for all of that node's included inputs, on up to
// `jobs` threads. Worker 0 is the calling thread. `work` must not throw.
void schedule(const Graph& graph, const std::vector<bool>& included, std::size_t jobs,
              const std::function<void(std::size_t node, std::size_t worker)>& work);

}  // namespace tidemark
