#include "plan/node_planner.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/names.h"

namespace tidemark {

NodePlanner::NodePlanner(const Node& node, const Planning& planning, bool discard_history)
    : node(node),
      planning(planning),
      dialect(planning.dialect),
      ledger({planning.project.warehouse.metadata_schema}),
      id(node_id(node, planning.project)),
      record(planning.ledger.of(id)),
      discard_history(discard_history),
      steps(dialect, !planning.request.is_for_checking),
      deployment(id, planning, discard_history),
      inputs(node, planning, record) {}

TableName own_table_of(const Node& node, const Planning& planning, std::string_view role, std::string_view identity) {
    const std::string mark = digest(fmt::format("{}\n{}", node_id(node, planning.project), identity)).substr(0, 8);
    return {{planning.project.warehouse.metadata_schema},
            fitted_name(fmt::format("{}_{}_{}", lower(node.name), role, mark), planning.dialect)};
}

TableName NodePlanner::own_table(std::string_view role, std::string_view identity) const {
    return own_table_of(node, planning, role, identity);
}

std::string NodePlanner::definition() const {
    return digest(fmt::format("{}\n{}", node.block == nullptr ? "" : node.block->definition,
                              planning.project.warehouse.timezone));
}

WantedTable NodePlanner::side_table(std::string_view role, const TableName& principal, const Columns& columns,
                                    const Columns& index, std::string_view identity) const {
    return {.name = own_table(role, display(principal) + std::string(identity)),
            .columns = columns,
            .keeping = Keeping::Disposable,
            .drift = Drift::Convert,
            .index = index,
            .discards_rows = deployment.starts_empty(principal)};
}

void NodePlanner::skip(std::string reason) {
    is_skipped = true;
    plan.reasons = {std::move(reason)};
}

Sql NodePlanner::is_mine() const {
    return sql("node = {id}", {{"id", Sql::literal(id)}});
}

Fact measure_stored(NodePlanner& planner, const Sql& table) {
    return planner.steps.measure("stored", Type::boolean(),
                                 sql("EXISTS (SELECT 1 FROM {table} AS t)", {{"table", table}}));
}

}  // namespace tidemark
