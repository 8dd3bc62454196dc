#pragma once

#include <chrono>
#include <functional>

#include "graph/selection.h"
#include "plan/load_plan.h"
#include "run/workspace.h"

namespace tidemark {

struct PreviewOptions {
    LoadRequest request{};
    bool discard_history = false;
    std::chrono::milliseconds patience{0};
    bool goes_on_without_sources = false;  // A source that cannot be reached is then a warning.
};

// Plans the selected nodes in order without writing anything, each as if those before it had been deployed. A node
// is left out if one of its inputs could not be planned. Throws Unreachable.
void preview(const Workspace& workspace, const Dialect& dialect, const Selection& selection,
             const PreviewOptions& options, const std::function<void(const Node&, const LoadPlan&)>& take);

}  // namespace tidemark
