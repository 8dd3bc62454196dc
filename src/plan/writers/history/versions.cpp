#include "plan/writers/history/versions.h"

#include "plan/columns.h"
#include "plan/writers/row_columns.h"

namespace tidemark {

Columns Versions::payload() const {
    return values + carried;
}

Columns Versions::entry_columns() const {
    return key + payload() + Columns{time_column(), deleted_column()};
}

Columns Versions::moment() const {
    return key + Columns{time_column()};
}

Columns Versions::stamps() const {
    return is_hidden ? Columns{opened_column(), closed_column()} : Columns{};
}

EditedTable Versions::edited() const {
    return {.name = table,
            .identity = key + Columns{valid_from},
            .columns = key + payload() + Columns{valid_from, valid_to} + stamps(),
            .closing = is_hidden ? Columns{valid_to, closed_column()} : Columns{valid_to},
            .has_other_columns = !others.empty(),
            .counts_as_written = counts_as_written};
}

Sql Versions::is_open(const Sql& row) const {
    return sql("{to} IS NULL", {{"to", column_of(row, valid_to.name)}});
}

Sql Versions::has_length(const Sql& row) const {
    return sql("{to} IS DISTINCT FROM {from}",
               {{"to", column_of(row, valid_to.name)}, {"from", column_of(row, valid_from.name)}});
}

Sql Versions::current() const {
    return sql("(SELECT * FROM {table} WHERE {open})", {{"table", table}, {"open", is_open()}});
}

Column opened_column() {
    return {{"_tm_opened"}, Type::timestamp()};
}

Column closed_column() {
    return {{"_tm_closed"}, Type::timestamp()};
}

Sql version_entries(const Versions& versions, const Sql& rows, Stamp stamp) {
    return sql(R"(
        SELECT {columns}, {from} AS _tm_time, FALSE AS _tm_deleted{stamp}
        FROM {rows} AS v
        WHERE {has_length})",
               {{"columns", listed(versions.key + versions.payload())},
                {"from", versions.valid_from.name},
                {"rows", rows},
                {"stamp", stamp == Stamp::Loaded ? sql(", v._tm_opened AS _tm_loaded") : Sql()},
                {"has_length", versions.has_length()}});
}

Sql deletion_entries(const Dialect& dialect, const Versions& versions, const Sql& rows, Stamp stamp) {
    return sql(R"(
        SELECT {columns}, v.{to} AS _tm_time, TRUE AS _tm_deleted{stamp}
        FROM {rows} AS v
        LEFT JOIN {rows} AS successor ON {same} AND successor.{from} = v.{to} AND {has_length}
        WHERE v.{to} IS NOT NULL AND successor.{from} IS NULL)",
               {{"columns", commas({listed(versions.key, sql("v")), nulls(dialect, versions.payload())})},
                {"from", versions.valid_from.name},
                {"to", versions.valid_to.name},
                {"rows", rows},
                {"same", same_key(versions.key, sql("successor"), sql("v"))},
                {"stamp", stamp == Stamp::Loaded ? sql(", v._tm_closed AS _tm_loaded") : Sql()},
                {"has_length", versions.has_length(sql("successor"))}});
}

Sql changed_entries(const Dialect& dialect, const Sql& entries, const Columns& key, const Columns& compared) {
    const auto changes = each(comparables(dialect, compared), [](const Sql& value) {
        return sql("{value} IS DISTINCT FROM lag({value}) OVER timeline", {{"value", value}});
    });
    return sql(R"(
        SELECT *
        FROM (
            SELECT e.*,
                   lag(_tm_time) OVER timeline AS _tm_previous,
                   _tm_deleted <> lag(_tm_deleted) OVER timeline OR (NOT _tm_deleted AND {changed}) AS _tm_changed
            FROM {entries} AS e
            WINDOW timeline AS (PARTITION BY {key} ORDER BY _tm_time)
        ) AS c
        WHERE _tm_previous IS NULL OR _tm_previous = _tm_time OR _tm_changed)",
               {{"key", listed(key)}, {"changed", any_of(changes)}, {"entries", entries}});
}

Sql collapsed(const Dialect& dialect, const Sql& entries, const Columns& key, const Columns& compared) {
    return sql(R"(
        SELECT c.*,
               CASE WHEN _tm_previous = _tm_time THEN _tm_time
                    ELSE lead(_tm_time) OVER (PARTITION BY {key} ORDER BY _tm_time) END AS _tm_until
        FROM {changes} AS c)",
               {{"key", listed(key)}, {"changes", subquery(changed_entries(dialect, entries, key, compared))}});
}

Sql no_earlier_than_after(const Dialect& dialect, const Sql& wanted, const Sql& time) {
    return dialect.greatest({wanted, dialect.next_microsecond(time)});
}

}  // namespace tidemark
