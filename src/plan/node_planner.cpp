#include "plan/node_planner.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/objects/renames.h"

namespace tidemark {

NodePlanner::NodePlanner(const Node& node, const Planning& planning, bool discard_history)
    : node(node),
      planning(planning),
      dialect(planning.dialect),
      ledger({planning.project.warehouse.metadata_schema}),
      id(node_id(node, planning.project)),
      record(planning.ledger.of(id)),
      discard_history(discard_history),
      steps(dialect, !planning.request.is_for_checking, id),
      deployment(id, planning, discard_history, renamed_fields(node, planning.project)),
      inputs(node, planning, record) {}

std::string own_prefix(const std::string& id) {
    constexpr std::size_t longest_name = 26;
    return fmt::format("{}_{}_", id.substr(id.rfind('.') + 1, longest_name), digest(id).substr(0, 8));
}

TableName own_table_of(const Node& node, const Planning& planning, std::string_view role, std::string_view identity) {
    const std::string suffix = identity.empty() ? "" : "_" + digest(identity).substr(0, 8);
    return {{planning.project.warehouse.metadata_schema},
            {fmt::format("{}{}{}", own_prefix(node_id(node, planning.project)), role, suffix)}};
}

TableName NodePlanner::own_table(std::string_view role, std::string_view identity) const {
    return own_table_of(node, planning, role, identity);
}

std::string definition_of(const Node& node, const Planning& planning) {
    return digest(fmt::format("{}\n{}", node.block == nullptr ? "" : node.block->definition,
                              planning.project.warehouse.timezone));
}

std::string NodePlanner::definition() const {
    return definition_of(node, planning);
}

WantedTable NodePlanner::side_table(std::string_view role, const TableName& principal, const Columns& columns,
                                    const Columns& index, std::string_view identity) const {
    const std::string prefix = own_prefix(id);
    const std::string& name = principal.table.name;
    const std::string served = name.starts_with(prefix) ? name.substr(prefix.size()) + "_" : "";
    return {.name = own_table(served + std::string(role), identity),
            .columns = columns,
            .keeping = Keeping::Disposable,
            .drift = Drift::Convert,
            .index = index,
            .discards_rows = deployment.starts_empty(principal)};
}

void NodePlanner::skip(std::string reason) {
    plan.is_skipped = true;
    plan.reasons = {std::move(reason)};
}

bool NodePlanner::may_trust_ledger() const {
    return dialect.traits().has_slow_statements && !planning.request.is_for_scripts && record.registered &&
           !will_deploy && !deployment.has_changes();
}

Sql NodePlanner::is_mine() const {
    return sql("node = {id}", {{"id", Sql::literal(id)}});
}

void report_keys(NodePlanner& planner, const Columns& key, const Sql& rows) {
    if (planner.planning.request.lists_keys && !key.empty())
        planner.steps.report(shown(planner.dialect, key), sql("FROM {rows} AS r", {{"rows", rows}}));
}

bool is_known_empty(const NodePlanner& planner, const TableName& table) {
    return planner.deployment.starts_empty(table) && !planner.planning.request.is_for_scripts;
}

Fact measure_stored(NodePlanner& planner, const Sql& table) {
    return planner.steps.measure("stored", Type::boolean(),
                                 sql("EXISTS (SELECT 1 FROM {table} AS t)", {{"table", table}}));
}

}  // namespace tidemark
