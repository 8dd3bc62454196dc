#include "plan/history/compare_state.h"

#include "plan/columns.h"
#include "plan/history/version_writes.h"
#include "plan/suspects.h"

namespace tidemark {
namespace {

Sql first_time(const History& history, const Sql& time) {
    return history.first_date ? sql("least({time}, {first})", {{"time", time}, {"first", *history.first_date}}) : time;
}

// A relation of the last version of each of `keys`.
Sql last_versions(const Versions& versions, const Sql& keys) {
    return subquery(sql(R"(
        SELECT *
        FROM (
            SELECT v.*, row_number() OVER (PARTITION BY {key} ORDER BY {from} DESC) AS _tm_rank FROM {rows} AS v
        ) AS ranked
        WHERE _tm_rank = 1)",
                        {{"key", listed(versions.key)},
                         {"from", versions.valid_from.name},
                         {"rows", having_key(versions.table, versions.key, keys)}}));
}

// One row for each key that gets a new entry. `n` is its newest row and `l` its last version; either may be missing.
Sql new_entries(const Dialect& dialect, const History& history, const Sql& newest, const Sql& last, Fact stored) {
    const Versions& versions = history.versions;
    const Sql last_time =
        sql("coalesce(l.{to}, l.{from})", {{"to", versions.valid_to.name}, {"from", versions.valid_from.name}});
    return sql(
        R"(
        SELECT {columns},
               n._tm_deleted IS NOT FALSE AS _tm_deleted,
               l.{from} AS _tm_last,
               l.{from} IS NOT NULL AND {open} AS _tm_was_open,
               CASE WHEN NOT {stored} THEN {first_time}
                    WHEN l.{from} IS NULL OR n._tm_time > {last_time} THEN n._tm_time
                    ELSE {now} END AS _tm_time
        FROM {newest} AS n
        FULL JOIN {last} AS l ON {same}
        WHERE CASE WHEN l.{from} IS NULL THEN NOT n._tm_deleted OR {keeps_lone_deletions}
                   WHEN n._tm_deleted IS NULL THEN {open} AND {deletes_missing}
                   WHEN n._tm_deleted THEN {open}
                   ELSE NOT {open} OR {differ} END)",
        {{"columns", commas({from_either(versions.key, sql("n"), sql("l")), listed(versions.payload(), sql("n"))})},
         {"from", versions.valid_from.name},
         {"open", versions.is_open(sql("l"))},
         {"stored", stored},
         {"first_time", first_time(history, sql("n._tm_time"))},
         {"last_time", last_time},
         {"now", no_earlier_than_after(occasion::run_time, last_time)},
         {"newest", newest},
         {"last", last},
         {"same", same_key(versions.key, sql("n"), sql("l"))},
         {"keeps_lone_deletions", boolean(versions.is_hidden)},
         {"deletes_missing", boolean(history.deletes_missing())},
         {"differ", differ(dialect, versions.values, sql("n"), sql("l"))}});
}

Sql edits_for(const Dialect& dialect, const History& history, const Sql& entries) {
    const Versions& versions = history.versions;
    const Sql until = sql("CASE WHEN e._tm_deleted THEN e._tm_time END");
    return sql(
        R"(
        WITH _tm_entries AS (
            {entries}
        )
        SELECT {insert} AS _tm_edit, FALSE AS _tm_was_open, {inserted}
        FROM _tm_entries AS e
        WHERE NOT _tm_deleted OR _tm_last IS NULL
        UNION ALL
        SELECT {close}, TRUE, {closed}
        FROM _tm_entries AS e
        WHERE _tm_was_open)",
        {{"entries", entries},
         {"insert", edit_code(Edit::Insert)},
         {"inserted", commas({listed(versions.key), stored_payload(history, sql("e")),
                              aliased(sql("_tm_time"), versions.valid_from.name),
                              aliased(until, versions.valid_to.name), stamped(versions, occasion::run_time, until)})},
         {"close", edit_code(Edit::Close)},
         {"closed", commas({listed(versions.key), nulls(dialect, versions.payload()), sql("_tm_last, _tm_time"),
                            stamped(versions, occasion::run_time, sql("_tm_time"))})}});
}

void write_newest(NodePlanner& planner, const History& history, const Sql& newest, const Sql& keys, Fact stored) {
    const Sql entries = new_entries(planner.dialect, history, newest, last_versions(history.versions, keys), stored);
    apply_version_edits(planner, history, edits_for(planner.dialect, history, entries));
}

void write_first(NodePlanner& planner, const History& history, const Sql& newest) {
    const Sql periods = sql(R"(
        SELECT {columns}, {time} AS _tm_time, _tm_deleted, {no_time} AS _tm_until, {no_time} AS _tm_previous
        FROM {newest} AS n)",
                            {{"columns", listed(history.versions.key + history.versions.payload())},
                             {"time", first_time(history, sql("_tm_time"))},
                             {"no_time", planner.dialect.null(Type::timestamp())},
                             {"newest", newest}});
    count_first_versions(planner, history, insert_first_versions(planner, history, subquery(periods)));
}

void compare_whole(NodePlanner& planner, const History& history, const Sql& rows, Fact stored) {
    const Versions& versions = history.versions;
    const Comparison comparison{versions.key, versions.key, versions.values, history.deletes_missing()};
    Sql keys = mismatched_keys(planner.dialect, comparison, rows, versions.current());
    if (history.has_deletion_rows && versions.is_hidden) {
        const Sql deletions =
            sql("(SELECT {key} FROM {rows} AS r WHERE _tm_deleted)", {{"key", listed(versions.key)}, {"rows", rows}});
        keys = union_all({keys, sql("SELECT * FROM {unknown} AS u",
                                    {{"unknown", lacking_key(deletions, versions.key, versions.table)}})});
    }
    const Staged suspects = stage_suspects(planner, history.contest(), keys);
    planner.steps.branch(suspects.rows, [&] {
        const Sql read = fetch_suspects(planner, rows, versions.key, suspects);
        write_newest(planner, history, settle(planner, history.contest(), read, Survivors::NewestOfKey), suspects.table,
                     stored);
    });
}

Sql unless_stored(const History& history, const Sql& rows) {
    return subquery(sql(R"(
        SELECT r.*
        FROM {rows} AS r
        LEFT JOIN {table} AS t ON {same} AND NOT {redefined}
        WHERE {absent})",
                        {{"rows", rows},
                         {"table", history.versions.table},
                         {"same", same_key(history.versions.key, sql("r"), sql("t"))},
                         {"redefined", history.redefined},
                         {"absent", unmatched(history.versions.key, sql("t"))}}));
}

void compare_window(NodePlanner& planner, const History& history, const Sql& rows, Fact stored) {
    const Sql unskipped = history.ingestion == Ingestion::Transactional ? unless_stored(history, rows) : rows;
    Sql newest = settle(planner, history.contest(), unskipped, Survivors::NewestOfKey);
    if (history.tie_breaker && history.ingestion == Ingestion::Incremental) {
        newest = drop_outranked(planner, history.versions.table, history.versions.key, *history.tie_breaker, newest);
    }
    planner.steps.branch(
        stored, [&] { write_newest(planner, history, newest, newest, stored); },
        [&] { write_first(planner, history, newest); });
}

}  // namespace

void compare_state(NodePlanner& planner, const History& history, const Sql& rows) {
    const Fact stored = measure_stored(planner, history.versions.table);
    if (reads_by_watermark(history.ingestion)) {
        compare_window(planner, history, rows, stored);
        return;
    }
    planner.steps.branch(
        stored, [&] { compare_whole(planner, history, rows, stored); },
        [&] { write_first(planner, history, settle(planner, history.contest(), rows, Survivors::NewestOfKey)); });
}

}  // namespace tidemark
