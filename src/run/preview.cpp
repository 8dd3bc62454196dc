#include "run/preview.h"

#include <algorithm>

#include "engine/traced_connection.h"
#include "engine/warehouse.h"
#include "run/ledger_store.h"
#include "run/live_catalog.h"

namespace tidemark {

void preview(const Workspace& workspace, const Dialect& dialect, const Selection& selection,
             const PreviewOptions& options, const std::function<void(const Node&, const LoadPlan&)>& take) {
    const ConnectionSettings& settings = workspace.project.warehouse;
    const auto warehouse = open_warehouse(settings, {.read_only = true, .patience = options.patience});
    const auto connection = traced(warehouse->connect());
    const Inventory inventory(*connection, dialect, settings);
    const LedgerState ledger = read_ledger(*connection, LedgerTables({settings.metadata_schema}), inventory);
    LiveCatalog catalog(*connection, dialect, inventory);
    const Planning planning{workspace.project, workspace.graph, dialect, ledger, options.request, catalog};

    const std::vector<Node>& nodes = workspace.graph.nodes;
    std::vector<bool> unplanned(nodes.size());
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        if (!selection.included[at]) continue;
        const auto is_unplanned = [&](std::size_t input) { return static_cast<bool>(unplanned[input]); };
        unplanned[at] =
            nodes[at].reads_broken_block || std::any_of(nodes[at].inputs.begin(), nodes[at].inputs.end(), is_unplanned);
        if (unplanned[at]) continue;
        const LoadPlan plan = plan_load(nodes[at], planning, options.discard_history && selection.named[at]);
        unplanned[at] = plan.problems.has_errors();
        catalog.assume(plan);
        take(nodes[at], plan);
    }
}

}  // namespace tidemark
