#pragma once

#include "graph/graph.h"

namespace tidemark {

// Moves each node behind its inputs, keeping the declared order otherwise, and fills in the dependants.
void put_in_order(Graph& graph, Diagnostics& diagnostics);

}  // namespace tidemark
