#include "plan/edits.h"

#include <array>

#include "plan/columns.h"

namespace tidemark {
namespace {

using Edits = std::vector<Edit>;

Sql is_one_of(const Edits& edits) {
    return sql("r._tm_edit IN ({codes})", {{"codes", commas(each(edits, edit_code))}});
}

Sql finds(const EditedTable& table, const Edits& edits) {
    return all_of({is_one_of(edits), same_key(table.identity, sql("t"), sql("r"))});
}

Sql update(const EditedTable& table, const Columns& columns, const Sql& rows, const Edits& edits) {
    std::vector<Sql> assignments;
    for (const Column& column : columns) {
        if (find_column(table.identity, column.name.name) != nullptr) continue;
        assignments.push_back(sql("{column} = r.{column}", {{"column", column.name}}));
    }
    if (assignments.empty()) return {};
    return sql(
        "UPDATE {table} AS t\nSET {assignments}\nFROM {rows} AS r\nWHERE {found}",
        {{"table", table.name}, {"assignments", commas(assignments)}, {"rows", rows}, {"found", finds(table, edits)}});
}

Sql old_and_new_rows(const EditedTable& table, const Sql& edits, const Columns& logged) {
    if (without(logged, table.identity).empty()) return edits;
    return subquery(sql(R"(
        SELECT {columns} FROM {edits} AS r WHERE r._tm_edit <> {delete}
        UNION ALL
        SELECT {stored} FROM {table} AS t JOIN {edits} AS r ON {same} WHERE r._tm_edit <> {insert})",
                        {{"columns", listed(logged)},
                         {"stored", listed(logged, sql("t"))},
                         {"edits", edits},
                         {"table", table.name},
                         {"same", same_key(table.identity, sql("t"), sql("r"))},
                         {"delete", edit_code(Edit::Delete)},
                         {"insert", edit_code(Edit::Insert)}}));
}

// A table that closes its rows has a period's start as the last part of its identity.
Columns key_of(const EditedTable& table) {
    return {table.identity.begin(), table.identity.end() - (table.closing.empty() ? 0 : 1)};
}

}  // namespace

Sql edit_code(Edit edit) {
    constexpr std::array codes{"insert", "update", "delete", "close", "touch"};
    return Sql::literal(codes.at(static_cast<std::size_t>(edit)));
}

void apply_edits(NodePlanner& planner, const EditedTable& table, const Staged& edits) {
    StepBuilder& steps = planner.steps;
    const bool in_place = planner.dialect.traits().updates_in_place || table.has_other_columns;
    const Edits rewrites{Edit::Update, Edit::Touch};
    const Edits removals = in_place ? Edits{Edit::Delete} : Edits{Edit::Delete, Edit::Update, Edit::Touch};
    const Edits additions = in_place ? Edits{Edit::Insert} : Edits{Edit::Insert, Edit::Update, Edit::Touch};

    StepBuilder::Measurement counts(steps);
    const auto count = [&](std::string_view name, const Edits& kinds) {
        return counts.count(name, sql("count(CASE WHEN {wanted} THEN 1 END)", {{"wanted", is_one_of(kinds)}}));
    };
    const Fact inserted = count("inserted", {Edit::Insert});
    const Fact updated = count("updated", {Edit::Update, Edit::Close});
    const Fact deleted = count("deleted", {Edit::Delete});
    const Fact to_remove = count("to_remove", removals);
    const Fact to_rewrite = count("to_rewrite", rewrites);
    const Fact to_close = count("to_close", {Edit::Close});
    const Fact to_add = count("to_add", additions);
    // Past this many, working from the changes is no cheaper than working from the whole.
    const Fact is_logged = counts.add("is_logged", Type::boolean(), sql("count(*) <= 2000000"));
    counts.take(sql("FROM {edits} AS r", {{"edits", edits.table}}));

    if (table.counts_as_written && planner.changes.is_kept()) {
        steps.branch(is_logged,
                     [&] { planner.changes.add(old_and_new_rows(table, edits.table, planner.changes.columns())); });
        for (const Fact rows : {inserted, updated, deleted}) planner.changes.cover(rows, is_logged);
    }

    const auto run_for = [&](Fact rows, const Sql& statement) {
        steps.branch(rows, [&] { steps.execute(statement); });
    };
    steps.branch(to_remove, [&] {
        steps.execute(planner.dialect.prepare_to_rewrite(table.name));
        steps.execute(delete_matching(table.name, edits.table, finds(table, removals)));
    });
    if (in_place) run_for(to_rewrite, update(table, table.columns, edits.table, rewrites));
    run_for(to_close, update(table, table.closing, edits.table, {Edit::Close}));
    run_for(to_add,
            insert_into(
                table.name, table.columns,
                sql("SELECT {columns}\nFROM {edits} AS r\nWHERE {wanted}",
                    {{"columns", listed(table.columns)}, {"edits", edits.table}, {"wanted", is_one_of(additions)}})));

    if (!table.counts_as_written) return;
    report_keys(planner, key_of(table),
                where(edits.table, is_one_of({Edit::Insert, Edit::Update, Edit::Delete, Edit::Close})));
    steps.tally(&RowCounts::inserted, inserted);
    steps.tally(&RowCounts::updated, updated);
    steps.tally(&RowCounts::deleted, deleted);
}

void drop_repeated_rows(NodePlanner& planner, const EditedTable& table, const Columns& others) {
    if (!planner.planning.request.full_refresh) return;
    StepBuilder& steps = planner.steps;
    const Sql identities = sql("(SELECT {identity} FROM {table} GROUP BY {identity} HAVING count(*) > 1)",
                               {{"identity", listed(table.identity)}, {"table", table.name}});
    const Staged repeated = steps.stage(
        "repeated",
        sql(R"(
            SELECT *
            FROM (SELECT t.*, row_number() OVER (PARTITION BY {identity}) AS _tm_copy FROM {rows} AS t) AS numbered
            WHERE _tm_copy > 1)",
            {{"identity", listed(table.identity)}, {"rows", having_key(table.name, table.identity, identities)}}));
    steps.branch(repeated.rows, [&] {
        const Columns all = table.columns + others;
        steps.execute(delete_matching(table.name, repeated.table, same_key(table.identity, sql("t"), sql("r"))));
        steps.execute(insert_into(table.name, all,
                                  sql("SELECT {columns} FROM {repeated} AS r WHERE _tm_copy = 2",
                                      {{"columns", listed(all)}, {"repeated", repeated.table}})));
        if (!table.counts_as_written) return;
        report_keys(planner, key_of(table), repeated.table);
        steps.tally(&RowCounts::deleted, repeated.rows);
    });
}

}  // namespace tidemark
