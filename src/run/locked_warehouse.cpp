#include "run/locked_warehouse.h"

#include "plan/renames.h"
#include "run/ledger_store.h"

namespace tidemark {

LockedWarehouse lock_warehouse(Connection& connection, const Workspace& workspace, const Dialect& dialect,
                               const Selection& selection, std::chrono::milliseconds patience, bool may_write) {
    const ConnectionSettings& settings = workspace.project.warehouse;
    std::vector<const Node*> selected;
    std::vector<std::string> locks;
    for (std::size_t at = 0; at < workspace.graph.nodes.size(); ++at) {
        if (!selection.included[at]) continue;
        const Node& node = *selected.emplace_back(&workspace.graph.nodes[at]);
        locks.push_back(node_id(node, workspace.project));
        if (const auto former = former_id(node, workspace.project)) locks.push_back(*former);
    }
    connection.lock(locks, patience);

    const LedgerTables tables({settings.metadata_schema});
    const auto read_state = [&] {
        Inventory inventory(connection, dialect, settings);
        if (migrate_ledger(connection, dialect, tables, inventory, patience))
            inventory = Inventory(connection, dialect, settings);
        LedgerState ledger = read_ledger(connection, tables, inventory);
        return LockedWarehouse{std::move(inventory), std::move(ledger)};
    };
    LockedWarehouse state = read_state();
    if (!may_write && !state.inventory.kind_of(tables.format))
        throw Failure("nothing has been loaded into this warehouse yet: run `tidemark run` first");
    prepare_warehouse(connection, dialect, tables, state.inventory, workspace.schemas(), patience);

    std::vector<Sql> renames;
    const auto exists = [&](const TableName& name) { return state.inventory.kind_of(name).has_value(); };
    for (const Node* node : selected) {
        for (Sql& statement : plan_rename(*node, workspace.project, dialect, state.ledger, exists))
            renames.push_back(std::move(statement));
    }
    if (renames.empty()) return state;
    if (!may_write) throw Failure("a node is still stored under its former name: run `tidemark deploy` first");
    execute_together(connection, renames);
    return read_state();
}

}  // namespace tidemark
