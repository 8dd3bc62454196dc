#include "plan/writers/history/former_columns.h"

#include "plan/columns.h"
#include "plan/writers/history/timelines.h"
#include "plan/writers/row_columns.h"

namespace tidemark {
namespace {

// A relation of the key and `_tm_time` of each start that must stay. Empty if there can be none.
Sql lasting_starts(const Versions& versions, const Sql& held) {
    std::vector<Sql> has_value;
    for (const Column& column : versions.others) {
        if (!column.name.name.starts_with("_tm_"))
            has_value.push_back(sql("{name} IS NOT NULL", {{"name", column.name}}));
    }
    if (has_value.empty()) return {};
    return subquery(sql(R"(
        SELECT {key}, _tm_time
        FROM (
            SELECT {key}, {from} AS _tm_time,
                   {has_value} OR lag({has_value}) OVER (PARTITION BY {key} ORDER BY {from}) AS _tm_lasts
            FROM {held} AS h
        ) AS starts
        WHERE _tm_lasts)",
                        {{"key", listed(versions.key)},
                         {"from", versions.valid_from.name},
                         {"has_value", any_of(has_value)},
                         {"held", held}}));
}

}  // namespace

Sql periods_of(const Dialect& dialect, const Versions& versions, const Sql& timeline, const Sql& held) {
    const Sql starts = lasting_starts(versions, held);
    if (starts.empty()) return collapsed(dialect, timeline, versions.key, versions.values);
    const Sql numbered = sql(R"(
        SELECT e.*, count(s._tm_time) OVER (PARTITION BY {key} ORDER BY e._tm_time) AS _tm_era
        FROM {timeline} AS e
        LEFT JOIN {starts} AS s ON {same})",
                             {{"key", listed(versions.key, sql("e"))},
                              {"timeline", timeline},
                              {"starts", starts},
                              {"same", same_key(versions.moment(), sql("e"), sql("s"))}});
    return collapsed(dialect, subquery(numbered), versions.key,
                     versions.values + Columns{{{"_tm_era"}, Type::integer()}});
}

Sql with_former_starts(const Versions& versions, const Sql& timeline, const Sql& held) {
    const Sql starts = lasting_starts(versions, held);
    if (starts.empty()) return timeline;
    const Sql repeats = sql(R"(
        SELECT {columns}, s._tm_time, e._tm_deleted
        FROM (
            SELECT t.*, lead(_tm_time) OVER (PARTITION BY {key} ORDER BY _tm_time) AS _tm_next FROM {timeline} AS t
        ) AS e
        JOIN {starts} AS s ON {same} AND s._tm_time > e._tm_time AND (e._tm_next IS NULL OR s._tm_time < e._tm_next))",
                            {{"columns", listed(versions.key + versions.payload(), sql("e"))},
                             {"key", listed(versions.key)},
                             {"timeline", timeline},
                             {"starts", starts},
                             {"same", same_key(versions.key, sql("e"), sql("s"))}});
    return subquery(union_all({select_entries(versions, timeline), repeats}));
}

}  // namespace tidemark
