#include "plan/writers/edits.h"

#include <array>

#include "plan/columns.h"

namespace tidemark {
namespace {

using Edits = std::vector<Edit>;

Sql finds(const EditedTable& table, const Edits& edits) {
    return all_of({is_one_of(edits), same_key(table.identity, sql("t"), sql("r"))});
}

Sql update(const EditedTable& table, const Columns& columns, const Sql& rows, const Edits& edits) {
    const Sql assignments = take_from_edit(columns, table.identity);
    if (assignments.empty()) return {};
    return sql("UPDATE {table} AS t\nSET {assignments}\nFROM {rows} AS r\nWHERE {found}",
               {{"table", table.name}, {"assignments", assignments}, {"rows", rows}, {"found", finds(table, edits)}});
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

Fact count_edits(StepBuilder::Measurement& counts, std::string_view name, const Edits& kinds) {
    return counts.count(name, sql("count(CASE WHEN {wanted} THEN 1 END)", {{"wanted", is_one_of(kinds)}}));
}

void write_kind_by_kind(NodePlanner& planner, const EditedTable& table, const Sql& edits,
                        StepBuilder::Measurement& counts) {
    StepBuilder& steps = planner.steps;
    const bool in_place = planner.dialect.traits().updates_in_place || table.has_other_columns;
    const Edits rewrites{Edit::Update, Edit::Touch};
    const Edits removals = in_place ? Edits{Edit::Delete} : Edits{Edit::Delete, Edit::Update, Edit::Touch};
    const Edits additions = in_place ? Edits{Edit::Insert} : Edits{Edit::Insert, Edit::Update, Edit::Touch};
    const auto run_for = [&](std::string_view name, const Edits& kinds, const Sql& statement) {
        steps.branch(count_edits(counts, name, kinds), [&] { steps.execute(statement); });
    };

    steps.branch(count_edits(counts, "to_remove", removals), [&] {
        steps.execute(planner.dialect.prepare_to_rewrite(table.name));
        steps.write(table.name, write::DeleteMatching{table.identity, edits, finds(table, removals)});
    });
    if (in_place) run_for("to_rewrite", rewrites, update(table, table.columns, edits, rewrites));
    run_for("to_close", {Edit::Close}, update(table, table.closing, edits, {Edit::Close}));
    run_for("to_add", additions,
            insert_into(table.name, table.columns,
                        sql("SELECT {columns}\nFROM {edits} AS r\nWHERE {wanted}",
                            {{"columns", listed(table.columns)}, {"edits", edits}, {"wanted", is_one_of(additions)}})));
}

// `counts` is yet to be taken, over the edits, and must come before these steps.
Steps writes_of(NodePlanner& planner, const EditedTable& table, const Sql& edits, StepBuilder::Measurement& counts) {
    return planner.steps.collect([&] {
        if (planner.dialect.traits().prefers_merge) {
            planner.steps.write(table.name, write::Merge{edits, table.identity, table.columns, table.closing});
        } else {
            write_kind_by_kind(planner, table, edits, counts);
        }
    });
}

}  // namespace

void write_edits(NodePlanner& planner, const EditedTable& table, const Sql& edits) {
    StepBuilder::Measurement counts(planner.steps);
    const Steps writes = writes_of(planner, table, edits, counts);
    counts.take(sql("FROM {edits} AS r", {{"edits", edits}}));
    planner.steps.append(writes);
}

void apply_edits(NodePlanner& planner, const EditedTable& table, const Sql& edits) {
    if (!table.counts_as_written) return write_edits(planner, table, edits);
    StepBuilder& steps = planner.steps;
    StepBuilder::Measurement counts(steps);
    const Fact inserted = count_edits(counts, "inserted", {Edit::Insert});
    const Fact updated = count_edits(counts, "updated", {Edit::Update, Edit::Close});
    const Fact deleted = count_edits(counts, "deleted", {Edit::Delete});
    // Past this many, working from the changes is no cheaper than working from the whole.
    const Fact is_logged = counts.add("is_logged", Type::boolean(), sql("count(*) <= 2000000"));
    const Steps writes = writes_of(planner, table, edits, counts);
    counts.take(sql("FROM {edits} AS r", {{"edits", edits}}));

    if (planner.changes.is_kept()) {
        steps.branch(
            is_logged, [&] { planner.changes.add(old_and_new_rows(table, edits, planner.changes.columns())); }, {},
            Asking::Wastes);
        for (const Fact rows : {inserted, updated, deleted}) planner.changes.cover(rows, is_logged);
    }
    steps.append(writes);

    report_keys(planner, key_of(table),
                where(edits, is_one_of({Edit::Insert, Edit::Update, Edit::Delete, Edit::Close})));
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
        steps.write(table.name, delete_by_key(table.identity, repeated.table));
        steps.write(table.name, write::Insert{all, sql("SELECT {columns} FROM {repeated} AS r WHERE _tm_copy = 2",
                                                       {{"columns", listed(all)}, {"repeated", repeated.table}})});
        if (!table.counts_as_written) return;
        report_keys(planner, key_of(table), repeated.table);
        steps.tally(&RowCounts::deleted, repeated.rows);
    });
}

}  // namespace tidemark
