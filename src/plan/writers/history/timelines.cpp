#include "plan/writers/history/timelines.h"

#include "plan/columns.h"
#include "plan/writers/history/former_columns.h"
#include "plan/writers/history/version_writes.h"
#include "plan/writers/row_columns.h"

namespace tidemark {
namespace {

// The periods that the table must hold: the versions, and a deletion that nothing comes before.
Sql wanted_periods(const History& history, const Sql& periods, const Sql& spans) {
    const Versions& versions = history.versions;
    Sql lone = boolean(false);
    Sql earlier;
    if (versions.is_hidden && history.has_deletion_rows) {
        const Sql before = within_spans(versions, versions.table, spans,
                                        sql("r.{from} < s._tm_since", {{"from", versions.valid_from.name}}));
        earlier = sql("LEFT JOIN (SELECT DISTINCT {key} FROM {before} AS b) AS e ON {same}",
                      {{"key", listed(versions.key)},
                       {"before", subquery(before)},
                       {"same", same_key(versions.key, sql("e"), sql("p"))}});
        lone = all_of({sql("p._tm_previous IS NULL"), unmatched(versions.key, sql("e"))});
    }
    return subquery(sql(R"(
        SELECT {columns}, p._tm_time AS {from}, CASE WHEN p._tm_deleted THEN p._tm_time ELSE p._tm_until END AS {to}
        FROM {periods} AS p
        {earlier}
        WHERE NOT p._tm_deleted OR ({lone}))",
                        {{"earlier", earlier},
                         {"columns", commas({listed(versions.key, sql("p")), stored_payload(history, sql("p"))})},
                         {"from", versions.valid_from.name},
                         {"to", versions.valid_to.name},
                         {"periods", periods},
                         {"lone", lone}}));
}

// `w` is the wanted period and `h` the one held now.
Sql edits_between(const Dialect& dialect, const Versions& versions, const Sql& wanted, const Sql& held) {
    const Columns identity = versions.key + Columns{versions.valid_from};
    const Sql w = sql("w");
    const Sql h = sql("h");
    const Sql revalued = differ(dialect, versions.is_hidden ? versions.values : versions.payload(), w, h);
    const Sql retouched = differ(dialect, versions.carried, w, h);
    const Sql moved = differ(dialect, {versions.valid_to}, w, h);
    const Sql opened = sql("CASE WHEN h.{from} IS NULL OR {revalued} THEN {now} ELSE h._tm_opened END",
                           {{"from", versions.valid_from.name}, {"revalued", revalued}, {"now", occasion::run_time}});
    return sql(
        R"(
        SELECT CASE WHEN h.{from} IS NULL THEN {insert}
                    WHEN w.{from} IS NULL THEN {delete}
                    WHEN {revalued} OR ({retouched} AND {moved}) THEN {update}
                    WHEN {moved} THEN {close}
                    ELSE {touch} END AS _tm_edit,
               h.{from} IS NOT NULL AND {open} AS _tm_was_open,
               {columns}
        FROM {wanted} AS w
        FULL JOIN {held} AS h ON {same}
        WHERE h.{from} IS NULL OR w.{from} IS NULL OR {revalued} OR {retouched} OR {moved})",
        {{"from", versions.valid_from.name},
         {"insert", edit_code(Edit::Insert)},
         {"delete", edit_code(Edit::Delete)},
         {"update", edit_code(Edit::Update)},
         {"close", edit_code(Edit::Close)},
         {"touch", edit_code(Edit::Touch)},
         {"revalued", revalued},
         {"retouched", retouched},
         {"moved", moved},
         {"open", versions.is_open(h)},
         {"columns", commas({from_either(identity, w, h), listed(versions.payload() + Columns{versions.valid_to}, w),
                             stamped(versions, opened, column_of(w, versions.valid_to.name))})},
         {"wanted", joinable(dialect, wanted, identity + versions.payload() + Columns{versions.valid_to})},
         {"held", joinable(dialect, held, versions.edited().columns)},
         {"same", same_key(identity, w, h)}});
}

}  // namespace

Sql select_entries(const Versions& versions, const Sql& entries) {
    return sql("SELECT {columns}\nFROM {entries} AS e",
               {{"columns", listed(versions.entry_columns())}, {"entries", entries}});
}

Sql within_spans(const Versions& versions, const Sql& table, const Sql& spans, const Sql& condition) {
    return sql("SELECT r.*, s._tm_since\nFROM {table} AS r\nJOIN {spans} AS s ON {same}\nWHERE {condition}",
               {{"table", table},
                {"spans", spans},
                {"same", same_key(versions.key, sql("r"), sql("s"))},
                {"condition", condition}});
}

Sql spans_of(const Versions& versions, const Sql& entries) {
    return sql("SELECT {key}, min(_tm_time) AS _tm_since FROM {entries} AS e GROUP BY {key}",
               {{"key", listed(versions.key)}, {"entries", entries}});
}

Sql recarried_keys(const Dialect& dialect, const Versions& versions, const Sql& rows) {
    if (versions.carried.empty()) return {};
    return sql(R"(
        SELECT {key}
        FROM {rows} AS r
        JOIN {table} AS t ON {same} AND t.{from} = r._tm_time
        WHERE {differ})",
               {{"key", listed(versions.key, sql("r"))},
                {"rows", rows},
                {"table", versions.table},
                {"same", same_key(versions.key, sql("r"), sql("t"))},
                {"from", versions.valid_from.name},
                {"differ", differ(dialect, versions.carried, sql("r"), sql("t"))}});
}

Sql held_versions(NodePlanner& planner, const Versions& versions, const Sql& spans) {
    const Sql reaches_span = sql("r.{to} IS NULL OR r.{to} >= s._tm_since", {{"to", versions.valid_to.name}});
    return planner.steps.stage_light("held", within_spans(versions, versions.table, spans, reaches_span));
}

Sql edits_to(const Dialect& dialect, const History& history, const Sql& periods, const Sql& spans, const Sql& held) {
    return edits_between(dialect, history.versions, wanted_periods(history, periods, spans), held);
}

void replace_timelines(NodePlanner& planner, const History& history, const Sql& entries, const Sql& spans) {
    const Versions& versions = history.versions;
    const Sql held = held_versions(planner, versions, spans);
    const Sql earlier = where(held, sql("{from} < _tm_since", {{"from", versions.valid_from.name}}));
    const Sql timeline = subquery(union_all({select_entries(versions, entries), version_entries(versions, earlier)}));
    const Sql periods = periods_of(planner.dialect, versions, with_former_starts(versions, timeline, held), held);
    apply_version_edits(planner, history, edits_to(planner.dialect, history, subquery(periods), spans, held));
}

void write_first_timelines(NodePlanner& planner, const History& history, const Sql& entries) {
    const Versions& versions = history.versions;
    const Sql periods = subquery(collapsed(planner.dialect, entries, versions.key, versions.values));
    count_first_versions(planner, history, insert_first_versions(planner, history, periods));
}

}  // namespace tidemark
