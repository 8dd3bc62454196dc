#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/print_diagnostics.h"
#include "engine/warehouse.h"
#include "run/preview.h"

namespace tidemark {
namespace {

void bind_nodes(const Workspace& workspace, Diagnostics& diagnostics) {
    const Span& connection = workspace.project.warehouse.name.span;
    try {
        preview(workspace, *workspace.dialect(Runner::Tidemark), select_nodes(workspace.graph, {}),
                {.request = {.is_for_checking = true}, .goes_on_without_sources = true},
                [&](const Node& /*node*/, const LoadPlan& plan) { diagnostics.add(plan.problems); });
    } catch (const Unreachable& error) {
        diagnostics.warning(connection, fmt::format("tables and expressions were not checked: {}", error.what()));
    } catch (const Failure&) {
        print_diagnostics(diagnostics);
        throw;
    }
}

}  // namespace

int check_command(const GlobalOptions& global) {
    Diagnostics diagnostics;
    const auto workspace = open_workspace(global.folder, global.connection, diagnostics);
    if (workspace) bind_nodes(*workspace, diagnostics);
    if (!diagnostics.has_errors() && global.format == Format::Text) {
        const auto& nodes = workspace->graph.nodes;
        const auto shown =
            std::count_if(nodes.begin(), nodes.end(), [](const Node& node) { return !node.is_hidden(); });
        fmt::print("No mistakes in {}.\n", counted(shown, "node"));
    }
    return finish_with_diagnostics(diagnostics, global.format);
}

}  // namespace tidemark
