#include "run/erase.h"

#include "plan/erasure/erase_plan.h"
#include "run/live_catalog.h"
#include "run/locked_warehouse.h"
#include "run/sessions.h"

namespace tidemark {

Erased erase_keys(const Workspace& workspace, std::size_t node, const std::vector<std::string>& keys,
                  std::chrono::milliseconds patience) {
    const Selection all = select_nodes(workspace.graph, {});
    const auto dialect = workspace.dialect(Runner::Tidemark);
    Sessions sessions(workspace.project.warehouse, {.patience = patience}, all, 1);
    Connection& connection = sessions.of(0);
    const LockedWarehouse state = lock_warehouse(connection, workspace, *dialect, all, patience);
    const Progress progress(state.ledger);
    LiveCatalog catalog(connection, *dialect, state.inventory, progress);
    const ErasePlan plan =
        plan_erase({workspace.project, workspace.graph, *dialect, state.ledger, {}, catalog, *workspace.extractor(all)},
                   node, keys);

    Erased erased{{{workspace.graph.nodes[node].name, 0}}, plan.untraced};
    connection.execute(sql("BEGIN"));
    for (const Removal& removal : plan.removals)
        erased.rows[workspace.graph.nodes[removal.node].name] += connection.execute(removal.statement);
    for (const Sql& statement : plan.records) connection.execute(statement);
    connection.execute(sql("COMMIT"));
    return erased;
}

}  // namespace tidemark
