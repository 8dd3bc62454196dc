#include "plan/writers/history/presence.h"

#include "plan/columns.h"
#include "plan/writers/history/timelines.h"
#include "plan/writers/history/version_writes.h"
#include "plan/writers/row_columns.h"
#include "plan/writers/suspects.h"

namespace tidemark {
namespace {

// Each copy's time, and a digest of its rows that shows when it has been replaced.
Sql offered_copies(const Dialect& dialect, const History& history, const Sql& rows) {
    const Versions& versions = history.versions;
    const Sql digest =
        dialect.group_digest(comparables(dialect, versions.key + versions.payload() + Columns{deleted_column()}));
    Sql digests = sql("SELECT _tm_time, {digest} AS _tm_digest FROM {rows} AS r GROUP BY _tm_time",
                      {{"digest", digest}, {"rows", rows}});
    if (history.copies->times.empty()) return digests;
    return sql(R"(
        SELECT c._tm_copy AS _tm_time, coalesce(d._tm_digest, '') AS _tm_digest
        FROM {times} AS c
        LEFT JOIN {digests} AS d ON d._tm_time = c._tm_copy)",
               {{"times", subquery(history.copies->times)}, {"digests", subquery(digests)}});
}

// Every copy from `since` on, with the time of the next one.
Sql calendar_from(const Sql& offered, const TableName& known, Fact since) {
    return sql(R"(
        SELECT _tm_time, _tm_offered, lead(_tm_time) OVER (ORDER BY _tm_time) AS _tm_next
        FROM (
            SELECT coalesce(o._tm_time, k._tm_time) AS _tm_time, o._tm_time IS NOT NULL AS _tm_offered
            FROM {offered} AS o
            FULL JOIN {known} AS k ON k._tm_time = o._tm_time
        ) AS copies
        WHERE _tm_time >= {since})",
               {{"offered", offered}, {"known", known}, {"since", since}});
}

// What `stored` versions say that the copies held, for those still offered or for those dropped.
Sql stored_copies(const Dialect& dialect, const Versions& versions, const Sql& stored, const Sql& calendar, Fact since,
                  bool offered) {
    return sql(R"(
        SELECT {columns}, c._tm_time, FALSE AS _tm_deleted
        FROM {stored} AS v
        JOIN {calendar} AS c ON c._tm_time >= v.{from} AND (v.{to} IS NULL OR c._tm_time < v.{to})
        WHERE c._tm_offered = {offered} AND (v.{to} IS NULL OR v.{to} > {since}))",
               {{"columns", listed(versions.key + versions.payload(), sql("v"))},
                {"stored", joinable(dialect, stored, versions.edited().columns)},
                {"calendar", calendar},
                {"from", versions.valid_from.name},
                {"to", versions.valid_to.name},
                {"offered", boolean(offered)},
                {"since", since}});
}

// A deletion wherever a key of one copy is not in the next. `earlier` adds the keys that stood before the first.
Sql with_absences(const Dialect& dialect, const Versions& versions, const Sql& present, const Sql& calendar,
                  const Sql& earlier) {
    const Sql expected = sql(R"(
        SELECT {key}, c._tm_next AS _tm_time
        FROM {present} AS p
        JOIN {calendar} AS c ON c._tm_time = p._tm_time
        WHERE c._tm_next IS NOT NULL)",
                             {{"key", listed(versions.key, sql("p"))}, {"present", present}, {"calendar", calendar}});
    const Sql absent = lacking_key(subquery(union_all({expected, earlier})), versions.moment(), present);
    return subquery(union_all(
        {select_entries(versions, present),
         sql("SELECT {columns}, _tm_time, TRUE\nFROM {absent} AS a",
             {{"columns", commas({listed(versions.key), nulls(dialect, versions.payload())})}, {"absent", absent}})}));
}

void rewrite_from(NodePlanner& planner, const History& history, const Sql& recent, const Sql& calendar, Fact since,
                  const Staged& suspects) {
    StepBuilder& steps = planner.steps;
    const Versions& versions = history.versions;
    const Sql stored = having_key(versions.table, versions.key, suspects.table);
    const Sql read = settle(planner, history.contest(), fetch_suspects(planner, recent, versions.key, suspects),
                            Survivors::OnePerTime);
    const Sql present =
        steps
            .stage("present", union_all({select_entries(versions, read),
                                         stored_copies(planner.dialect, versions, stored, calendar, since, false)}))
            .table;
    const Sql earlier =
        sql("SELECT {key}, {since} FROM {stored} AS v WHERE {from} < {since} AND ({to} IS NULL OR {to} >= {since})",
            {{"key", listed(versions.key)},
             {"since", since},
             {"stored", stored},
             {"from", versions.valid_from.name},
             {"to", versions.valid_to.name}});
    const Sql spans = sql("(SELECT s.*, {since} AS _tm_since FROM {suspects} AS s)",
                          {{"since", since}, {"suspects", suspects.table}});
    replace_timelines(planner, history, with_absences(planner.dialect, versions, present, calendar, earlier), spans);
}

Staged suspects_from(NodePlanner& planner, const History& history, const Sql& recent, const Sql& calendar, Fact since) {
    const Versions& versions = history.versions;
    const Comparison comparison{versions.key, versions.moment(), versions.values};
    const Sql expected = subquery(stored_copies(planner.dialect, versions, versions.table, calendar, since, true));
    return stage_suspects(planner, history.contest(),
                          union_all({mismatched_keys(planner.dialect, comparison, recent, expected),
                                     recarried_keys(planner.dialect, versions, recent)}));
}

}  // namespace

void record_presence(NodePlanner& planner, const History& history, const Sql& rows, const AroundChange& around) {
    StepBuilder& steps = planner.steps;
    const Versions& versions = history.versions;
    const Columns copy_columns{time_column(), {{"_tm_digest"}, Type::text()}};
    const WantedTable table = planner.side_table("copies", versions.table, copy_columns, {});
    planner.deployment.table(table);
    const TableName& known = table.name;
    const auto change = [&](const Sql& keys, const std::function<void()>& body) {
        around ? around(keys, body) : body();
    };

    const Sql offered = steps.stage("offered", offered_copies(planner.dialect, history, rows)).table;
    const Sql unknown = planner.planning.request.full_refresh ? offered : lacking_key(offered, copy_columns, known);
    const Fact since = steps.measure("oldest_change", Type::timestamp(), sql("min(_tm_time)"),
                                     sql("FROM {unknown} AS u", {{"unknown", unknown}}));
    steps.branch(since, [&] {
        const Sql calendar = steps.stage_light("calendar", calendar_from(offered, known, since));
        const Sql recent = where(joinable(planner.dialect, rows, versions.entry_columns() + history.unstored),
                                 sql("_tm_time >= {since}", {{"since", since}}));
        const auto compare = [&] {
            const Staged suspects = suspects_from(planner, history, recent, calendar, since);
            steps.branch(suspects.rows, [&] {
                change(suspects.table, [&] { rewrite_from(planner, history, recent, calendar, since, suspects); });
            });
        };
        const auto start = [&] {
            const Sql present = settle(planner, history.contest(), recent, Survivors::OnePerTime);
            change(sql("(SELECT DISTINCT {key} FROM {present} AS p)",
                       {{"key", listed(versions.key)}, {"present", present}}),
                   [&] {
                       write_first_timelines(planner, history,
                                             with_absences(planner.dialect, versions, present, calendar, {}));
                   });
        };
        steps.branch(measure_stored(planner, versions.table), compare, start, planner.asking_if_stored());
        steps.write(known, delete_by_key({time_column()}, offered));
        steps.write(known, write::Insert{copy_columns, select_all(offered)});
    });
}

}  // namespace tidemark
