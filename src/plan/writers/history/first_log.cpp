#include "plan/writers/history/first_log.h"

#include "plan/columns.h"
#include "plan/writers/history/repeats.h"
#include "plan/writers/history/timelines.h"
#include "plan/writers/history/version_writes.h"
#include "plan/writers/row_columns.h"

namespace tidemark {
namespace {

// Sorting is the cost of a log. Where there is a fingerprint, only key, time and fingerprint are sorted, and the rows
// that begin a version are fetched afterwards.
Sql raw_periods(const Dialect& dialect, const RawRows& raw) {
    const Signature signature = signature_of(dialect, raw.values);
    if (!signature.is_fingerprint) return collapsed(dialect, raw.rows, raw.key, raw.values);
    const Sql narrow = subquery(sql("SELECT {key}, {signature}, _tm_time, _tm_deleted FROM {rows} AS r",
                                    {{"key", listed(raw.key)}, {"signature", signature.items}, {"rows", raw.rows}}));
    const auto same = each(raw.key + Columns{time_column()}, [](const Column& column) {
        return sql("r.{name} IS NOT DISTINCT FROM p.{name}", {{"name", column.name}});
    });
    return sql("SELECT r.*, p._tm_previous, p._tm_until\nFROM {rows} AS r\nJOIN {periods} AS p ON {same}",
               {{"rows", raw.rows},
                {"periods", subquery(collapsed(dialect, narrow, raw.key, signature.columns))},
                {"same", all_of(same)}});
}

}  // namespace

// Most logs have one row for each key and time, and a pass to prove that would cost a fifth of the load. So the rows
// are written as they are. Two of one time leave a period of no length, and then the load starts again with checks.
void write_first_log(NodePlanner& planner, const History& history, const Sql& rows,
                     const std::optional<TableName>& repeats) {
    StepBuilder& steps = planner.steps;
    const Versions& versions = history.versions;
    const auto with_checks = [&] {
        const Sql entries = settle(planner, history.contest(), rows, Survivors::OnePerTime);
        write_first_timelines(planner, history, entries);
        if (repeats) remember_first_repeats(planner, versions, *repeats, entries);
    };
    // Without a transaction nothing is written before it is checked, so there would be nothing to gain.
    if (history.has_deletion_rows || !planner.dialect.traits().has_transactions) {
        with_checks();
        return;
    }

    const RawRows raw =
        history.raw.value_or(RawRows{rows, versions.key, versions.values, listed(versions.entry_columns())});
    const Sql periods = sql("SELECT {typed}, _tm_previous, _tm_until\nFROM {periods} AS p",
                            {{"typed", raw.typed}, {"periods", subquery(raw_periods(planner.dialect, raw))}});
    const Fact inserted = insert_first_versions(planner, history, subquery(periods));
    const Fact contested = steps.count(
        "contested", sql("count(*)"),
        sql("FROM {table} WHERE {null_key} OR NOT ({has_length})",
            {{"table", versions.table}, {"null_key", any_null(versions.key)}, {"has_length", versions.has_length()}}));
    const auto start_again = [&] {
        steps.write(versions.table, write::Delete{});
        with_checks();
    };
    steps.branch(contested, start_again, [&] {
        count_first_versions(planner, history, inserted);
        if (repeats) remember_first_repeats(planner, versions, *repeats, rows);
    });
}

}  // namespace tidemark
