#include "plan/writers/history/compare_state.h"

#include "plan/columns.h"
#include "plan/writers/history/version_writes.h"
#include "plan/writers/row_columns.h"
#include "plan/writers/suspects.h"

namespace tidemark {
namespace {

Sql first_time(const History& history, const Sql& time) {
    return history.first_date ? sql("least({time}, {first})", {{"time", time}, {"first", *history.first_date}}) : time;
}

// Users' own tables show no deletion that ends no version. It is still a key's last entry, so it is kept beside them.
class LoneDeletions {
public:
    LoneDeletions(NodePlanner& planner, const History& history) : planner_(&planner), versions_(&history.versions) {
        if (!history.has_deletion_rows || versions_->is_hidden) return;
        const WantedTable table = planner.side_table("deletions", versions_->table, columns(), versions_->key);
        planner.deployment.table(table);
        table_ = table.name;
    }

    // A relation of the versions, with these deletions as periods of no length.
    [[nodiscard]] Sql and_versions() const {
        if (!table_) return versions_->table;
        return subquery(
            sql("SELECT {key}, {values}, {from}, {to} FROM {versions}\nUNION ALL\nSELECT {key}, {nulls}, _tm_time, "
                "_tm_time FROM {deletions}",
                {{"key", listed(versions_->key)},
                 {"values", commas({listed(versions_->values), sql("0 AS _tm_none")})},
                 {"nulls", commas({nulls(planner_->dialect, versions_->values), sql("0")})},
                 {"from", versions_->valid_from.name},
                 {"to", versions_->valid_to.name},
                 {"versions", versions_->table},
                 {"deletions", *table_}}));
    }

    void add(const Sql& newest) const {
        if (!table_) return;
        const Sql lone = lacking_key(where(newest, sql("_tm_deleted")), versions_->key, and_versions());
        planner_->steps.write(*table_, write::Insert{columns(), sql("SELECT {columns} FROM {lone} AS d",
                                                                    {{"columns", listed(columns())}, {"lone", lone}})});
    }

private:
    [[nodiscard]] Columns columns() const { return versions_->key + Columns{time_column()}; }

    NodePlanner* planner_;
    const Versions* versions_;
    std::optional<TableName> table_;
};

// A relation of the last of `all` versions of each of `keys`.
Sql last_versions(const Versions& versions, const Sql& all, const Sql& keys) {
    return subquery(sql(R"(
        SELECT *
        FROM (
            SELECT v.*, row_number() OVER (PARTITION BY {key} ORDER BY {from} DESC) AS _tm_rank FROM {rows} AS v
        ) AS ranked
        WHERE _tm_rank = 1)",
                        {{"key", listed(versions.key)},
                         {"from", versions.valid_from.name},
                         {"rows", having_key(all, versions.key, keys)}}));
}

// One row for each key that gets a new entry. `n` is its newest row and `l` its last version; either may be missing.
Sql new_entries(const Dialect& dialect, const History& history, const Sql& newest, const Sql& last, Fact stored) {
    const Versions& versions = history.versions;
    const Sql last_time =
        sql("coalesce(l.{to}, l.{from})", {{"to", versions.valid_to.name}, {"from", versions.valid_from.name}});
    return sql(
        R"(
        SELECT {columns},
               coalesce(n._tm_deleted, TRUE) AS _tm_deleted,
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
         {"now", no_earlier_than_after(dialect, occasion::run_time, last_time)},
         {"newest", joinable(dialect, newest, versions.entry_columns())},
         {"last",
          joinable(dialect, last, versions.key + versions.values + Columns{versions.valid_from, versions.valid_to})},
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

class StateComparer {
public:
    StateComparer(NodePlanner& planner, const History& history)
        : planner_(planner),
          steps_(planner.steps),
          history_(history),
          versions_(history.versions),
          lone_(planner, history),
          stored_(measure_stored(planner, lone_.and_versions())) {}

    void compare_whole(const Sql& rows) {
        steps_.branch(
            stored_, [&] { compare_suspects(rows); }, [&] { write_first(newest_of(rows)); },
            planner_.asking_if_stored());
    }

    void compare_window(const Sql& rows) {
        const bool skips_stored = history_.ingestion == Ingestion::Transactional;
        const Sql settled_keys =
            where(lone_.and_versions(), sql("NOT {redefined}", {{"redefined", history_.redefined}}));
        Sql newest = newest_of(skips_stored ? lacking_key(rows, versions_.key, settled_keys) : rows);
        if (history_.tie_breaker && !skips_stored)
            newest = drop_outranked(planner_, versions_.table, versions_.key, *history_.tie_breaker, newest,
                                    history_.is_routine);
        steps_.branch(
            stored_, [&] { write_newest(newest, newest); }, [&] { write_first(newest); }, planner_.asking_if_stored());
    }

private:
    Sql newest_of(const Sql& rows) { return settle(planner_, history_.contest(), rows, Survivors::NewestOfKey); }

    void compare_suspects(const Sql& rows) {
        const Columns& key = versions_.key;
        Sql keys = mismatched_keys(planner_.dialect, {key, key, versions_.values, history_.deletes_missing()}, rows,
                                   where(versions_.current(), history_.scope));
        if (history_.has_deletion_rows) {
            const Sql unknown = lacking_key(where(rows, sql("_tm_deleted")), key, lone_.and_versions());
            keys = union_all(
                {keys, sql("SELECT {key} FROM {unknown} AS u", {{"key", listed(key)}, {"unknown", unknown}})});
        }
        const Staged suspects = stage_suspects(planner_, history_.contest(), keys);
        steps_.branch(suspects.rows, [&] {
            write_newest(newest_of(fetch_suspects(planner_, rows, key, suspects, history_.is_routine)), suspects.table);
        });
    }

    void write_newest(const Sql& newest, const Sql& keys) {
        const Sql entries = new_entries(planner_.dialect, history_, newest,
                                        last_versions(versions_, lone_.and_versions(), keys), stored_);
        apply_version_edits(planner_, history_, edits_for(planner_.dialect, history_, entries));
        lone_.add(newest);
    }

    void write_first(const Sql& newest) {
        const Sql periods = sql(R"(
            SELECT {columns}, {time} AS _tm_time, _tm_deleted, {no_time} AS _tm_until, {no_time} AS _tm_previous
            FROM {newest} AS n)",
                                {{"columns", listed(versions_.key + versions_.payload())},
                                 {"time", first_time(history_, sql("_tm_time"))},
                                 {"no_time", planner_.dialect.null(Type::timestamp())},
                                 {"newest", newest}});
        count_first_versions(planner_, history_, insert_first_versions(planner_, history_, subquery(periods)));
        lone_.add(newest);
    }

    NodePlanner& planner_;
    StepBuilder& steps_;
    const History& history_;
    const Versions& versions_;
    LoneDeletions lone_;
    Fact stored_;
};

}  // namespace

void compare_state(NodePlanner& planner, const History& history, const Sql& rows) {
    StateComparer comparer(planner, history);
    reads_by_watermark(history.ingestion) ? comparer.compare_window(rows) : comparer.compare_whole(rows);
}

}  // namespace tidemark
