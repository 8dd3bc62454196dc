#include "plan/reading/reconcile.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/writers/edits.h"

namespace tidemark {
namespace {

Column cursor_column(const Read& read) {
    return {{"_tm_cursor"}, *read.cursor_type};
}

Columns seen_key(const Read& read) {
    return {{{"_tm_identity"}, Type::integer()}, cursor_column(read)};
}

Columns seen_columns(const Read& read) {
    return seen_key(read) + Columns{{{"_tm_copies"}, Type::integer()}};
}

Sql identity_of(const Dialect& dialect, const Read& read) {
    return dialect.quick_hash(read.identity.empty() ? std::vector{cursor_of(read)} : read.identity);
}

// `rows` has the source's needed columns and `_tm_cursor`. Rows without a cursor are in every window.
Sql identities(const Dialect& dialect, const Read& read, const Sql& rows) {
    return sql("SELECT {identity} AS _tm_identity, _tm_cursor FROM {rows} AS {alias} WHERE _tm_cursor IS NOT NULL",
               {{"identity", identity_of(dialect, read)}, {"rows", rows}, {"alias", read.source.alias}});
}

Sql differences(const Sql& identities, const Sql& seen, const Sql& scope) {
    return sql(R"(
        SELECT _tm_identity, _tm_cursor, sum(_tm_now) AS _tm_copies, sum(_tm_before) AS _tm_before
        FROM (
            SELECT _tm_identity, _tm_cursor, 1 AS _tm_now, 0 AS _tm_before FROM {identities} AS i WHERE {scope}
            UNION ALL
            SELECT _tm_identity, _tm_cursor, 0, _tm_copies FROM {seen} AS s WHERE {scope}
        ) AS both_sides
        GROUP BY _tm_identity, _tm_cursor
        HAVING sum(_tm_now) <> sum(both_sides._tm_before))",
               {{"identities", subquery(identities)}, {"seen", seen}, {"scope", scope}});
}

Sql window_rows(const Read& read, const ReadPosition& position) {
    return rows_where(read, sql("({start} IS NULL OR {cursor} >= {start} OR {cursor} IS NULL)",
                                {{"start", position.start}, {"cursor", cursor_of(read)}}));
}

class Reconciler {
public:
    Reconciler(NodePlanner& planner, const Read& read, const ReadPosition& position)
        : planner_(&planner), read_(&read), position_(position), seen_(keep_seen_rows(planner, read)) {}

    Reconciled find() {
        StepBuilder& steps = planner_->steps;
        const auto window_with = [&](const Sql& late) {
            steps.define(window_, stage_window(*planner_, *read_, position_, late));
        };
        const auto window_alone = [&] { window_with({}); };
        const auto whole_source = [&] {
            compare(subquery(rows_where(*read_, {})),
                    sql("({reconciling} OR _tm_cursor >= {start})",
                        {{"reconciling", position_.reconciling}, {"start", position_.start}}));
            sum_up();
            const Sql is_unseen = sql("{identity} IN (SELECT _tm_identity FROM {unseen} AS u)",
                                      {{"identity", identity_of(planner_->dialect, *read_)}, {"unseen", unseen_}});
            steps.branch(
                unseen_rows_, [&] { window_with(rows_behind(is_unseen)); }, window_alone);
        };
        const auto window_only = [&] {
            window_alone();
            compare(window_, sql("_tm_cursor >= {start}", {{"start", position_.start}}));
        };
        steps.branch(
            position_.start, [&] { steps.branch(position_.reconciling, whole_source, window_only); }, window_alone);
        return {window_, source_rows_, [self = *this] { self.note_window(); }};
    }

    // What is noted as seen is worked out from the one scratch table, so that it is never more than was read.
    Reconciled find_at_once() {
        const Sql read = planner_->steps.stage("window", window_and_rows_again()).table;
        const Sql window = sql("(SELECT {columns} FROM {read} AS r WHERE _tm_again IS NULL OR _tm_cursor IS NOT NULL)",
                               {{"columns", listed(window_columns())}, {"read", read}});
        const Sql was_read = sql(R"(
            {start} IS NULL OR _tm_cursor >= {start}
            OR ({reconciling} AND _tm_identity IN (SELECT _tm_again FROM {read} AS r WHERE _tm_again IS NOT NULL)))",
                                 {{"start", position_.start}, {"reconciling", position_.reconciling}, {"read", read}});
        const Sql unseen =
            differences(identities(planner_->dialect, *read_, window), where(seen_, was_read), boolean(true));
        planner_->steps.define(unseen_, subquery(unseen));
        sum_up();
        return {window, source_rows_, [self = *this] { self.note_differences(); }};
    }

private:
    [[nodiscard]] Columns window_columns() const { return read_->needed + Columns{cursor_column(*read_)}; }

    // A row that is read again has its identity as `_tm_again`. An identity that has lost a row, and has none to read
    // again, gets a row with nothing else.
    [[nodiscard]] Sql window_and_rows_again() const {
        const Dialect& dialect = planner_->dialect;
        const Sql looks_behind = sql("{reconciling} AND {start} IS NOT NULL",
                                     {{"reconciling", position_.reconciling}, {"start", position_.start}});
        const Sql all = identities(dialect, *read_, subquery(rows_where(*read_, {})));
        return sql(R"(
            SELECT w.*, {no_identity} AS _tm_again FROM {window} AS w
            UNION ALL
            SELECT {columns}, u._tm_identity
            FROM (SELECT {alias}.*, {identity} AS _tm_identity FROM {behind} AS {alias}) AS b
            RIGHT JOIN (
                SELECT _tm_identity, max(_tm_before - _tm_copies) > 0 AS _tm_has_lost
                FROM {unseen} AS d
                GROUP BY _tm_identity
            ) AS u ON b._tm_identity = u._tm_identity
            WHERE b._tm_identity IS NOT NULL OR u._tm_has_lost)",
                   {{"no_identity", dialect.null(Type::integer())},
                    {"window", subquery(window_rows(*read_, position_))},
                    {"columns", listed(window_columns(), sql("b"))},
                    {"alias", read_->source.alias},
                    {"identity", identity_of(dialect, *read_)},
                    {"behind", subquery(rows_behind({}))},
                    {"unseen", subquery(differences(all, seen_, looks_behind))}});
    }

    void compare(const Sql& rows, const Sql& scope) {
        const Staged found =
            planner_->steps.stage("unseen", differences(identities(planner_->dialect, *read_, rows), seen_, scope));
        planner_->steps.define(unseen_, found.table);
        planner_->steps.define(unseen_rows_, found.rows);
    }

    void sum_up() {
        StepBuilder::Measurement totals(planner_->steps);
        const Fact late = totals.count(
            "late_rows",
            sql("sum(CASE WHEN _tm_cursor < {start} AND _tm_copies > _tm_before THEN _tm_copies - _tm_before END)",
                {{"start", position_.start}}));
        const Fact rows = totals.count("source_rows", sql(R"(
            CASE WHEN {reconciling}
                 THEN (SELECT coalesce(sum(_tm_copies), 0) FROM {seen} WHERE {reconciling})
                      + coalesce(sum(_tm_copies - _tm_before), 0)
            END)",
                                                          {{"reconciling", position_.reconciling}, {"seen", seen_}}));
        totals.take(sql("FROM {unseen} AS u", {{"unseen", unseen_}}));
        planner_->steps.define(source_rows_, rows);
        planner_->steps.note(
            late, fmt::format("reconciling {} found rows behind the watermark: {{}}", read_->source.subject));
    }

    [[nodiscard]] Sql rows_behind(const Sql& condition) const {
        const Sql is_behind =
            sql("{reconciling} AND {cursor} < {start}",
                {{"reconciling", position_.reconciling}, {"cursor", cursor_of(*read_)}, {"start", position_.start}});
        return rows_where(*read_, all_of({is_behind, condition}));
    }

    void note_window() const {
        StepBuilder& steps = planner_->steps;
        const auto update = [&] { steps.branch(unseen_rows_, [&] { note_differences(); }); };
        steps.branch(position_.start, update, [&] { note_all(); });
    }

    // Rows that are gone stay noted until a reconciling run has read their identity again.
    void note_differences() const {
        const Columns columns = seen_columns(*read_);
        const Sql edits = sql(R"(
            SELECT CASE WHEN _tm_before = 0 THEN {insert} WHEN _tm_copies = 0 THEN {delete}
                        ELSE {update} END AS _tm_edit,
                   {columns}
            FROM {unseen} AS u
            WHERE _tm_copies > 0 OR {reconciling})",
                              {{"insert", edit_code(Edit::Insert)},
                               {"delete", edit_code(Edit::Delete)},
                               {"update", edit_code(Edit::Update)},
                               {"columns", listed(columns)},
                               {"unseen", unseen_},
                               {"reconciling", position_.reconciling}});
        write_edits(*planner_, {seen_, seen_key(*read_), columns}, subquery(edits));
    }

    void note_all() const {
        StepBuilder& steps = planner_->steps;
        steps.write(seen_, write::Delete{});
        steps.write(seen_,
                    write::Insert{seen_columns(*read_),
                                  sql("SELECT _tm_identity, _tm_cursor, count(*)\nFROM {identities} AS i\nGROUP BY "
                                      "_tm_identity, _tm_cursor",
                                      {{"identities", subquery(identities(planner_->dialect, *read_, window_))}})});
        steps.define(source_rows_, steps.count("source_rows", sql("coalesce(sum(_tm_copies), 0)"),
                                               sql("FROM {seen}", {{"seen", seen_}})));
    }

    NodePlanner* planner_;
    const Read* read_;
    ReadPosition position_;
    TableName seen_;
    Fact window_ = planner_->steps.new_fact();
    Fact unseen_ = planner_->steps.new_fact();
    Fact unseen_rows_ = planner_->steps.new_fact();
    Fact source_rows_ = planner_->steps.new_fact();
};

}  // namespace

Sql stage_window(NodePlanner& planner, const Read& read, const ReadPosition& position, const Sql& late_rows) {
    // A first load reads the source itself, since a copy of all of it would only cost time.
    const std::optional<Fact> worthwhile = read.is_costly ? std::nullopt : std::optional(position.start);
    return planner.steps.stage("window", union_all({window_rows(read, position), late_rows}), worthwhile).table;
}

Reconciled reconcile(NodePlanner& planner, const Read& read, const ReadPosition& position, bool at_once) {
    Reconciler reconciler(planner, read, position);
    return at_once ? reconciler.find_at_once() : reconciler.find();
}

TableName keep_seen_rows(NodePlanner& planner, const Read& read) {
    TableName seen = planner.own_table("seen", read.mark_name);
    if (read.reading.reconcile.when != Reconcile::When::Never) {
        planner.deployment.table(
            {seen, seen_columns(read), Keeping::Disposable, Drift::Replace, {cursor_column(read)}});
    }
    return seen;
}

}  // namespace tidemark
