#include "plan/changes/change_log.h"

#include <algorithm>

#include "plan/columns.h"
#include "plan/node_planner.h"

namespace tidemark {
namespace {

Column version_column() {
    return {{"_tm_version"}, Type::integer()};
}

}  // namespace

std::vector<const Node*> partial_readers(const Graph& graph, const Node& node) {
    std::vector<const Node*> readers = graph.readers_of(node);
    std::erase_if(readers, [](const Node* reader) {
        const auto* model = std::get_if<ModelNode>(&reader->content);
        return model != nullptr && std::holds_alternative<strategy::Replace>(model->model->strategy);
    });
    return readers;
}

TableName change_log_of(const Node& node, const Planning& planning) {
    return own_table_of(node, planning, "changes");
}

void ChangeLog::declare(const Columns& columns) {
    const Planning& planning = planner_->planning;
    if (planning.dialect.traits().is_offline || partial_readers(planning.graph, planner_->node).empty()) return;
    planner_->deployment.table({.name = change_log_of(planner_->node, planning),
                                .columns = Columns{version_column()} + columns,
                                .keeping = Keeping::Disposable,
                                .drift = Drift::Replace,
                                .backs_marks = false});
    // A script's dependants read everything, and so it need not spend time on the log.
    if (!planning.request.is_for_scripts) columns_ = columns;
}

void ChangeLog::add(const Sql& rows) {
    if (!is_kept()) return;
    planner_->steps.write(
        change_log_of(planner_->node, planner_->planning),
        write::Insert{
            Columns{version_column()} + columns_,
            sql("SELECT (SELECT version + 1 FROM {nodes} WHERE {mine}) AS _tm_version, {columns}\nFROM {rows} AS r",
                {{"nodes", planner_->ledger.nodes},
                 {"mine", planner_->is_mine()},
                 {"columns", listed(columns_)},
                 {"rows", rows}})});
}

void ChangeLog::cover(Fact rows, const Sql& condition) {
    if (is_kept()) covered_.emplace_back(rows, condition);
}

Sql ChangeLog::any_change() const {
    std::vector<Sql> changes = seen_;
    changes.insert(changes.end(), unlogged_.begin(), unlogged_.end());
    changes.push_back(planner_->steps.wrote_rows());
    return is_true(any_of(changes));
}

Sql ChangeLog::finish(const Sql& version, Sql since) {
    std::vector<Sql> gaps = unlogged_;
    for (const Fact rows : planner_->steps.tallied()) {
        const auto cover = std::find_if(covered_.begin(), covered_.end(),
                                        [&](const auto& one) { return one.first.slot == rows.slot; });
        gaps.push_back(cover == covered_.end()
                           ? any(rows)
                           : sql("({any} AND NOT {logged})", {{"any", any(rows)}, {"logged", cover->second}}));
    }
    const Planning& planning = planner_->planning;
    const NodeRecord& record = planner_->record;
    if (is_kept() && record.registered) {
        std::int64_t seen_by_all = record.state.version;
        for (const Node* reader : partial_readers(planning.graph, planner_->node)) {
            const InputVersions& seen = planning.ledger.of(node_id(*reader, planning.project)).inputs;
            if (const auto found = seen.find(planner_->id); found != seen.end())
                seen_by_all = std::min(seen_by_all, found->second);
        }
        // A dependant that is never run must not make the log grow for ever.
        constexpr std::int64_t most_loads_kept = 200;
        if (record.state.version - std::max(seen_by_all, record.state.changes_since) > most_loads_kept) {
            seen_by_all = record.state.version + 1;
            gaps.push_back(any_change());
        }
        seen_by_all = std::max(seen_by_all, record.state.changes_since);
        const Sql outdated = sql("_tm_version <= {seen}", {{"seen", Sql::number(seen_by_all)}});
        planner_->steps.write(change_log_of(planner_->node, planning), write::Delete{outdated});
        since = sql("greatest({since}, least({version}, {seen}))",
                    {{"since", since}, {"version", version}, {"seen", Sql::number(seen_by_all)}});
    }
    return sql("CASE WHEN {gap} THEN {version} + 1 ELSE {since} END",
               {{"gap", any_of(gaps)}, {"version", version}, {"since", since}});
}

}  // namespace tidemark
