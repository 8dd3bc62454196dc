#include "plan/writers/history/copies.h"

#include "plan/columns.h"
#include "plan/writers/history/presence.h"
#include "plan/writers/history/timelines.h"
#include "plan/writers/row_columns.h"

// Where a key's presence in the copies is its history, that is all there is to store. Otherwise the presence goes to
// a table of its own, and the FULL rule is replayed over it for the keys that changed.
namespace tidemark {
namespace {

Columns row_facts() {
    return {{{"_tm_row_time"}, Type::timestamp()}, {{"_tm_row_deleted"}, Type::boolean()}};
}

History presence_of(NodePlanner& planner, const History& history) {
    History presence = history;
    Versions& versions = presence.versions;

    versions.values = versions.values + row_facts();
    versions.valid_from.name = {"_tm_from"};
    versions.valid_to.name = {"_tm_to"};
    versions.is_hidden = false;
    versions.counts_as_written = false;
    presence.has_deletion_rows = false;
    presence.guard.allow_shrink = true;
    const WantedTable table =
        planner.side_table("presence", versions.table, versions.edited().columns, versions.edited().identity);
    const TableShape shape = planner.deployment.table(table);
    versions.others = without(shape.all, shape.wanted);
    versions.table = table.name;
    return presence;
}

// A history that was loaded under other rules has keys that no presence speaks of, and whose absence would go unseen.
void start_from_current_versions(NodePlanner& planner, const Versions& versions, const Versions& presence) {
    const Sql no_time = planner.dialect.null(Type::timestamp());
    const Fact is_new = planner.steps.measure("is_new", Type::boolean(), is_empty(presence.table));
    planner.steps.branch(is_new, [&] {
        const Sql rows = sql("SELECT {items}, {no_time}, FALSE, {from}\nFROM {current} AS v\nWHERE {is_new}",
                             {{"items", listed(versions.key + versions.payload())},
                              {"no_time", no_time},
                              {"from", versions.valid_from.name},
                              {"current", versions.current()},
                              {"is_new", is_new}});
        planner.steps.write(
            presence.table,
            write::Insert{versions.key + versions.payload() + row_facts() + Columns{presence.valid_from}, rows});
    });
}

// What each FULL load would have found to differ, dated by its copy. `_tm_row_time` is NULL for an absence.
Sql differences(const Dialect& dialect, const History& history, const Versions& presence, const Sql& stored) {
    const Sql entries = union_all({version_entries(presence, stored),
                                   history.deletes_missing() ? deletion_entries(dialect, presence, stored) : Sql()});
    const Sql flagged = sql(
        "SELECT {columns}, _tm_row_time, _tm_time, _tm_deleted OR _tm_row_deleted AS _tm_deleted\nFROM {entries} AS e",
        {{"columns", listed(history.versions.key + history.versions.payload())}, {"entries", subquery(entries)}});
    return sql(
        "SELECT d.*, row_number() OVER (PARTITION BY {key} ORDER BY _tm_time) AS _tm_step\nFROM {changes} AS d",
        {{"key", listed(presence.key)},
         {"changes", subquery(changed_entries(dialect, subquery(flagged), presence.key, history.versions.values))}});
}

// Each entry's time depends on the one before, so the steps of all keys are taken together, one after another.
Sql dated(const Dialect& dialect, const History& history, const Sql& differences, const Sql& first_copy) {
    const Versions& versions = history.versions;
    Sql first_time = sql("coalesce(_tm_row_time, _tm_time)");
    if (history.first_date) {
        first_time = sql("CASE WHEN _tm_time = {first_copy} THEN least({time}, {date}) ELSE {time} END",
                         {{"first_copy", first_copy}, {"time", first_time}, {"date", *history.first_date}});
    }
    const auto after = [&](const Sql& date) {
        return sql("CASE WHEN d._tm_row_time > {date} THEN d._tm_row_time ELSE {by_copy} END",
                   {{"date", date}, {"by_copy", no_earlier_than_after(dialect, sql("d._tm_time"), date)}});
    };
    const Sql running = dialect.running_value(
        sql("CASE WHEN _tm_so_far IS NULL THEN d._tm_first ELSE {next} END", {{"next", after(sql("_tm_so_far"))}}),
        Type::timestamp(), {time_column(), row_facts().front(), {{"_tm_first"}, Type::timestamp()}},
        sql("PARTITION BY {key} ORDER BY _tm_step", {{"key", listed(versions.key)}}));
    if (!running.empty()) {
        return sql(
            "SELECT {columns}, {date} AS _tm_time, _tm_deleted\nFROM (SELECT s.*, {first} AS _tm_first FROM "
            "{differences} AS s) AS steps",
            {{"columns", listed(versions.key + versions.payload())},
             {"date", running},
             {"first", first_time},
             {"differences", differences}});
    }
    return sql(R"(
        WITH RECURSIVE _tm_dates AS (
            SELECT {key}, _tm_step, {first_time} AS _tm_date FROM {differences} AS d WHERE _tm_step = 1
            UNION ALL
            SELECT {d_key}, d._tm_step, {next}
            FROM _tm_dates AS t
            JOIN {differences} AS d ON {same} AND d._tm_step = t._tm_step + 1
        )
        SELECT {columns}, t._tm_date AS _tm_time, d._tm_deleted
        FROM {differences} AS d
        JOIN _tm_dates AS t ON {same} AND d._tm_step = t._tm_step)",
               {{"key", listed(versions.key)},
                {"d_key", listed(versions.key, sql("d"))},
                {"first_time", first_time},
                {"differences", differences},
                {"next", after(sql("t._tm_date"))},
                {"same", same_key(versions.key, sql("d"), sql("t"))},
                {"columns", listed(versions.key + versions.payload(), sql("d"))}});
}

// The earliest time that the copies can have given each key. History from before that is not theirs to replace.
Sql earliest_times(const Dialect& dialect, const History& history, const Versions& presence, const Sql& stored) {
    std::vector<Sql> times{sql("_tm_from"), sql("_tm_row_time")};
    if (history.first_date) times.push_back(*history.first_date);
    return sql("SELECT {key}, {earliest} AS _tm_time FROM {stored} AS p",
               {{"key", listed(presence.key)}, {"earliest", dialect.least(times)}, {"stored", stored}});
}

}  // namespace

void replay_copies(NodePlanner& planner, const History& history, const Sql& rows) {
    StepBuilder& steps = planner.steps;
    const Sql columns = listed(history.versions.key + history.versions.payload() + history.unstored);
    if (history.dating == Dating::ByRunTime && history.deletes_missing() && !history.first_date &&
        !history.has_deletion_rows) {
        record_presence(planner, history,
                        subquery(sql("SELECT {columns}, _tm_copy AS _tm_time, _tm_deleted FROM {rows} AS r",
                                     {{"columns", columns}, {"rows", rows}})));
        return;
    }

    const History presence = presence_of(planner, history);
    start_from_current_versions(planner, history.versions, presence.versions);
    const Sql row_time = history.dating == Dating::ByRow ? sql("r._tm_time") : planner.dialect.null(Type::timestamp());
    const Sql copied = subquery(sql(R"(
        SELECT {columns}, {row_time} AS _tm_row_time, r._tm_deleted AS _tm_row_deleted,
               _tm_copy AS _tm_time, FALSE AS _tm_deleted
        FROM {rows} AS r)",
                                    {{"columns", columns}, {"row_time", row_time}, {"rows", rows}}));
    record_presence(planner, presence, copied, [&](const Sql& keys, const std::function<void()>& change) {
        const Sql stored = having_key(presence.versions.table, presence.versions.key, keys);
        const Sql earliest = earliest_times(planner.dialect, history, presence.versions, stored);
        const Sql before = steps.stage("earliest", earliest).table;
        change();
        const Sql either = subquery(union_all({earliest, select_all(before)}));
        const Sql spans = steps.stage("spans", spans_of(history.versions, either)).table;
        const Sql found =
            steps.stage("differences", differences(planner.dialect, history, presence.versions, stored)).table;
        const Sql first_copy = sql("(SELECT min(_tm_from) FROM {presence})", {{"presence", presence.versions.table}});
        replace_timelines(planner, history,
                          steps.stage("dated", dated(planner.dialect, history, found, first_copy)).table, spans);
    });
}

}  // namespace tidemark
