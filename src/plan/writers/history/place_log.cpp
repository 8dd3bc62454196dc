#include "plan/writers/history/place_log.h"

#include "plan/columns.h"
#include "plan/writers/history/first_log.h"
#include "plan/writers/history/repeats.h"
#include "plan/writers/history/timelines.h"
#include "plan/writers/history/version_writes.h"
#include "plan/writers/row_columns.h"
#include "plan/writers/suspects.h"

namespace tidemark {
namespace {

// The rows that add an entry, or take the place of a stored one with other contents.
Sql fresh_rows(const Dialect& dialect, const History& history, const Sql& rows, const Sql& stored) {
    const Versions& versions = history.versions;
    const auto& tie = history.tie_breaker;
    const Sql r = sql("r");
    const Sql t = sql("t");
    const Sql compared = history.ingestion == Ingestion::Transactional ? history.redefined : boolean(true);
    const Sql replaces = all_of({compared, tie ? sql("NOT {outranked}", {{"outranked", outranks(t, r)}}) : Sql(),
                                 differ(dialect, versions.payload() + Columns{deleted_column()}, r, t)});
    const auto side = [&](const Sql& entries) {
        const Sql own = joinable(dialect, entries, versions.entry_columns());
        return tie ? with_tie(own, *tie) : own;
    };
    return sql(R"(
        SELECT {columns}
        FROM {rows} AS r
        LEFT JOIN {stored} AS t ON {same}
        WHERE t._tm_time IS NULL OR ({replaces}))",
               {{"columns", listed(versions.entry_columns(), r)},
                {"rows", side(rows)},
                {"stored", side(stored)},
                {"same", same_key(versions.moment(), r, t)},
                {"replaces", replaces}});
}

void place_among_stored(NodePlanner& planner, const History& history, const Sql& rows, const TableName& repeats) {
    StepBuilder& steps = planner.steps;
    const Versions& versions = history.versions;
    const Sql stored = subquery(stored_entries(planner.dialect, versions, repeats));
    // An event that is already stored is skipped before any check, so that its changed copy is no conflict.
    const bool skips_first = history.ingestion == Ingestion::Transactional;
    const auto settled = [&](const Sql& entries) -> Sql {
        return settle(planner, history.contest(), entries, Survivors::OnePerTime);
    };

    // Placing a row that is already stored changes nothing, so sifting them out only saves work.
    if (history.is_routine) {
        settled(skips_first ? subquery(fresh_rows(planner.dialect, history, rows, stored)) : rows);
        place_entries(planner, history, repeats, {rows, subquery(spans_of(versions, rows)), skips_first});
        return;
    }
    const Staged fresh =
        steps.stage("fresh", fresh_rows(planner.dialect, history, skips_first ? rows : settled(rows), stored));
    // Where the repeats hold every entry, a version that was deleted by hand makes no row look new.
    const bool restores = planner.planning.request.full_refresh && !planner.dialect.traits().has_transactions;
    const auto rewrite = [&] {
        const Sql entries = skips_first ? settled(fresh.table) : fresh.table;
        const Sql spanned =
            restores ? subquery(union_all({select_entries(versions, entries), select_entries(versions, repeats)}))
                     : entries;
        place_entries(planner, history, repeats, {entries, steps.stage_light("spans", spans_of(versions, spanned))});
    };
    restores ? rewrite() : steps.branch(fresh.rows, rewrite);
}

// `o` is a period that the source offers and `t` a stored one. What is stored before a key's oldest row may differ.
Sql keys_with_other_timelines(const Dialect& dialect, const History& history, const Sql& rows) {
    const Versions& versions = history.versions;
    const Signature signature = signature_of(dialect, versions.values);
    const Sql narrow = subquery(sql("SELECT {key}, {signature}, _tm_time, _tm_deleted FROM {rows} AS r",
                                    {{"key", listed(versions.key)}, {"signature", signature.items}, {"rows", rows}}));
    return sql(R"(
        SELECT {key}
        FROM (
            SELECT {either_key},
                   o._tm_time AS _tm_offered,
                   CASE WHEN o._tm_time IS NULL THEN t.{from} END AS _tm_unoffered,
                   CASE WHEN o._tm_time IS NULL THEN {open} AND {deletes_missing}
                        ELSE t.{from} IS NULL OR o._tm_deleted OR o._tm_until IS DISTINCT FROM t.{to} OR {differ}
                   END AS _tm_differs
            FROM (SELECT * FROM {periods} AS p WHERE NOT _tm_deleted OR _tm_previous IS NULL OR _tm_previous = _tm_time) AS o
            FULL JOIN (SELECT {key}, {signature}, {from}, {to} FROM {table} AS v) AS t ON {same} AND o._tm_time = t.{from}
        ) AS pairs
        GROUP BY {key}
        HAVING count(CASE WHEN _tm_differs THEN 1 END) > 0 OR max(_tm_unoffered) >= min(_tm_offered))",
               {{"key", listed(versions.key)},
                {"either_key", from_either(versions.key, sql("o"), sql("t"))},
                {"from", versions.valid_from.name},
                {"to", versions.valid_to.name},
                {"open", versions.is_open(sql("t"))},
                {"deletes_missing", boolean(history.deletes_missing())},
                {"differ", differ(dialect, signature.columns, sql("o"), sql("t"))},
                {"periods", subquery(collapsed(dialect, narrow, versions.key, signature.columns))},
                {"signature", signature.items},
                {"table", where(versions.table, history.scope)},
                {"same", same_key(versions.key, sql("o"), sql("t"))}});
}

Sql deletions_of_missing(const Dialect& dialect, const Versions& versions, const Sql& suspects, const Sql& read) {
    return sql("SELECT {columns}, {time} AS _tm_time, TRUE AS _tm_deleted\nFROM {missing} AS v",
               {{"columns", commas({listed(versions.key), nulls(dialect, versions.payload())})},
                {"time", no_earlier_than_after(dialect, occasion::run_time, versions.valid_from.name)},
                {"missing", having_key(versions.current(), versions.key, lacking_key(suspects, versions.key, read))}});
}

void replace_stored(NodePlanner& planner, const History& history, const Sql& rows) {
    StepBuilder& steps = planner.steps;
    const Dialect& dialect = planner.dialect;
    const Versions& versions = history.versions;
    // A hidden table carries only a tie-breaker, which a whole log never needs from it.
    const Sql recarried = versions.is_hidden ? Sql() : recarried_keys(dialect, versions, rows);
    const Staged suspects = stage_suspects(planner, history.contest(),
                                           union_all({keys_with_other_timelines(dialect, history, rows), recarried}));
    steps.branch(suspects.rows, [&] {
        const Sql read = fetch_suspects(planner, rows, versions.key, suspects, history.is_routine);
        Sql entries = settle(planner, history.contest(), read, Survivors::OnePerTime);
        if (history.deletes_missing()) {
            const Sql missing =
                steps.stage_light("missing", deletions_of_missing(dialect, versions, suspects.table, read));
            entries = subquery(union_all({select_entries(versions, entries), select_entries(versions, missing)}));
        }
        replace_timelines(planner, history, entries, steps.stage_light("spans", spans_of(versions, entries)));
    });
}

}  // namespace

void place_log(NodePlanner& planner, const History& history, const Sql& rows) {
    const Versions& versions = history.versions;
    const WantedTable table =
        planner.side_table("repeats", versions.table, versions.entry_columns(), versions.moment());
    planner.deployment.table(table);
    const TableName& repeats = table.name;
    const Fact stored =
        planner.steps.measure("stored", Type::boolean(),
                              sql("EXISTS (SELECT 1 FROM {versions}) OR EXISTS (SELECT 1 FROM {repeats})",
                                  {{"versions", versions.table}, {"repeats", repeats}}));
    planner.steps.branch(
        stored, [&] { place_among_stored(planner, history, rows, repeats); },
        [&] { write_first_log(planner, history, rows, repeats); }, planner.asking_if_stored());
}

void replace_log(NodePlanner& planner, const History& history, const Sql& rows) {
    planner.steps.branch(
        measure_stored(planner, history.versions.table), [&] { replace_stored(planner, history, rows); },
        [&] { write_first_log(planner, history, rows); }, planner.asking_if_stored());
}

}  // namespace tidemark
