#include "plan/changes/watched_table.h"

#include <algorithm>

#include "plan/columns.h"
#include "plan/reading/mark.h"

namespace tidemark {
namespace {

Type digest_type() {
    return Type::decimal(38, 0);
}

Columns summary_columns() {
    return {{{"_tm_rows"}, Type::integer()}, {{"_tm_digest"}, digest_type()}};
}

class Watcher {
public:
    Watcher(NodePlanner& planner, const Read& read)
        : planner_(planner),
          steps_(planner.steps),
          read_(read),
          columns_(read.source.columns),
          mark_(planner, read),
          summary_(planner.own_table("summary")),
          recent_(planner.own_table("recent")) {
        planner.deployment.table({summary_, summary_columns(), Keeping::Disposable, Drift::Replace});
        if (!read.cursor_type) return;
        planner.deployment.table({recent_, columns_, Keeping::Disposable, Drift::Replace});
        planner.changes.declare(columns_);
    }

    void compare_whole() {
        const Fact rewritten = summarise(read_.source.relation);
        planner_.changes.note_unlogged(rewritten);
        mark_.update({});
    }

    void compare_by_cursor() {
        const ReadPosition position = mark_.measure();
        const Fact window = steps_.new_fact();
        const Fact rewritten = steps_.new_fact();
        const auto start_again = [&] {
            steps_.define(window, subquery(rows_where(read_, {})));
            steps_.define(rewritten, steps_.measure("rewritten", Type::boolean(), boolean(true)));
            steps_.write(summary_, write::Delete{});
        };
        const auto follow = [&] {
            const Sql behind = subquery(rows_where(
                read_, sql("{cursor} < {start}", {{"cursor", cursor_of(read_)}, {"start", position.start}})));
            steps_.branch(differs_from_summary(behind, position.reconciling), start_again,
                          [&] { steps_.define(window, log_window(position.start)); });
        };
        steps_.branch(position.start, follow, start_again);
        planner_.changes.note_unlogged(rewritten);

        const Fact source_rows = steps_.count(
            "source_rows",
            sql("(SELECT coalesce(sum(_tm_rows), 0) FROM {summary}) + (SELECT count(*) FROM {window} AS w)",
                {{"summary", summary_}, {"window", window}}));
        mark_.advance(position, window, source_rows);
        const Fact mark = steps_.measure("new_mark", *read_.cursor_type,
                                         planner_.dialect.cast(sql("m.mark"), *read_.cursor_type), mark_.from());
        const Sql is_behind = sql("_tm_cursor < {mark}", {{"mark", mark}});
        steps_.write(summary_, write::Insert{summary_columns(), sql("{totals}\nHAVING count(*) > 0",
                                                                    {{"totals", totals(where(window, is_behind))}})});
        steps_.write(recent_, write::Delete{});
        steps_.write(
            recent_,
            write::Insert{columns_,
                          sql("SELECT {columns} FROM {window} AS w WHERE NOT {is_behind}",
                              {{"columns", listed(columns_)}, {"window", window}, {"is_behind", is_true(is_behind)}})});
    }

private:
    [[nodiscard]] Sql digest() const {
        const Dialect& dialect = planner_.dialect;
        return dialect.cast(dialect.group_digest(comparables(dialect, columns_)), digest_type());
    }

    [[nodiscard]] Sql totals(const Sql& rows) const {
        return sql("SELECT count(*) AS _tm_rows, {digest} AS _tm_digest FROM {rows} AS r",
                   {{"digest", digest()}, {"rows", rows}});
    }

    // The summary is a sum of parts, since digests add up.
    Fact differs(const Sql& totals, const Sql& condition) {
        return steps_.measure("differs", Type::boolean(), condition,
                              sql("FROM ({totals}) AS now,\n     (SELECT coalesce(sum(_tm_rows), 0) AS _tm_rows, "
                                  "sum(_tm_digest) AS _tm_digest FROM {summary}) AS before",
                                  {{"totals", totals}, {"summary", summary_}}));
    }

    Fact differs_wholly(const Sql& totals) {
        return differs(totals,
                       sql("now._tm_rows <> before._tm_rows OR now._tm_digest IS DISTINCT FROM before._tm_digest"));
    }

    // Between reconciliations a count is enough: it shows a row that was deleted, or updated and so left.
    Fact differs_from_summary(const Sql& rows, Fact reconciling) {
        const Fact result = steps_.new_fact();
        steps_.branch(
            reconciling, [&] { steps_.define(result, differs_wholly(totals(rows))); },
            [&] {
                steps_.define(result, differs(sql("SELECT count(*) AS _tm_rows FROM {rows} AS r", {{"rows", rows}}),
                                              sql("now._tm_rows <> before._tm_rows")));
            });
        return result;
    }

    Fact summarise(const Sql& rows) {
        const Sql now = select_all(steps_.stage("totals", totals(rows)).table);
        const Fact changed = differs_wholly(now);
        steps_.branch(changed, [&] {
            steps_.write(summary_, write::Delete{});
            steps_.write(summary_, write::Insert{summary_columns(), now});
        });
        return changed;
    }

    Sql log_window(Fact start) {
        const Sql window =
            steps_
                .stage("window", rows_where(read_, sql("({cursor} >= {start} OR {cursor} IS NULL)",
                                                       {{"cursor", cursor_of(read_)}, {"start", start}})))
                .table;
        const Fact changed =
            steps_.measure("changed", Type::boolean(),
                           sql("(SELECT {digest} FROM {window} AS w) IS DISTINCT FROM (SELECT {digest} FROM {recent})",
                               {{"digest", digest()}, {"window", window}, {"recent", recent_}}));
        steps_.branch(changed, [&] {
            planner_.changes.add(recent_);
            planner_.changes.add(window);
        });
        planner_.changes.note_logged(changed);
        return window;
    }

    NodePlanner& planner_;
    StepBuilder& steps_;
    const Read& read_;
    const Columns& columns_;
    Mark mark_;
    TableName summary_;
    TableName recent_;
};

}  // namespace

bool follows_outside_tables(const Node& node) {
    const auto* model = std::get_if<ModelNode>(&node.content);
    return model != nullptr && (std::holds_alternative<strategy::Replace>(model->model->strategy) ||
                                std::holds_alternative<strategy::Partitions>(model->model->strategy));
}

void watch_table(NodePlanner& planner, const Source& source, const Reading& reading,
                 const std::optional<Type>& cursor_type) {
    const std::vector<const Node*> readers = planner.planning.graph.readers_of(planner.node);
    if (std::none_of(readers.begin(), readers.end(),
                     [](const Node* reader) { return follows_outside_tables(*reader); }))
        return;
    const Read read{source, reading, "table", planner.node.block->definition, true, cursor_type, source.columns};
    Watcher watcher(planner, read);
    if (planner.planning.request.is_for_scripts) return;
    cursor_type ? watcher.compare_by_cursor() : watcher.compare_whole();
}

}  // namespace tidemark
