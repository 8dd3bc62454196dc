#include "plan/writers/history/repeats.h"

#include "plan/columns.h"
#include "plan/writers/history/former_columns.h"
#include "plan/writers/history/timelines.h"
#include "plan/writers/history/version_writes.h"
#include "plan/writers/row_columns.h"

namespace tidemark {
namespace {

// Where a rival for a key and time comes from. Of two with the same tie-breaker, the first here wins.
enum class Origin { Read, Start, Repeat, End };

Sql code(Origin origin) {
    return Sql::number(static_cast<int>(origin));
}

Sql comes_from(Origin origin) {
    return sql("_tm_origin = {code}", {{"code", code(origin)}});
}

// Each version gives two: its start, and a deletion at its end, which stands only where nothing else does.
Sql rivals_of_versions(const Dialect& dialect, const Versions& versions, const Sql& held) {
    const Columns columns = versions.edited().columns + Columns{{{"_tm_since"}, Type::timestamp()}};
    const Sql is_start = comes_from(Origin::Start);
    const auto payload = each(versions.payload(), [&](const Column& column) {
        return sql("CASE WHEN {is_start} THEN {name} END", {{"is_start", is_start}, {"name", column.name}});
    });
    return sql(R"(
        SELECT {columns},
               CASE WHEN {is_start} THEN {from} ELSE {to} END, NOT {is_start},
               _tm_origin, {is_start} AND {from} < _tm_since
        FROM {held} AS h
        CROSS JOIN (SELECT {start} AS _tm_origin UNION ALL SELECT {end}) AS sides
        WHERE CASE WHEN {is_start} THEN {has_length} ELSE {to} IS NOT NULL END)",
               {{"columns", commas({listed(versions.key), commas(payload)})},
                {"is_start", is_start},
                {"from", versions.valid_from.name},
                {"to", versions.valid_to.name},
                {"held", joinable(dialect, held, columns)},
                {"start", code(Origin::Start)},
                {"end", code(Origin::End)},
                {"has_length", versions.has_length()}});
}

class Placer {
public:
    Placer(NodePlanner& planner, const History& history, const TableName& repeats, const Placing& placing)
        : planner_(planner),
          history_(history),
          versions_(history.versions),
          repeats_(repeats),
          placing_(placing),
          held_(held_versions(planner, versions_, placing.spans)) {}

    void place() {
        StepBuilder& steps = planner_.steps;
        const Sql timeline = steps.stage_light("timeline", select_entries(versions_, winners()));
        const Sql periods = steps.stage_light("periods", periods_of(planner_.dialect, versions_, timeline, held_));
        const Sql edits = edits_to(planner_.dialect, history_, periods, placing_.spans, held_);
        if (!planner_.dialect.traits().has_transactions) return write_together(edits);

        apply_version_edits(planner_, history_, edits);
        const Sql is_spanned = all_of({same_key(versions_.key, sql("t"), sql("r")), sql("t._tm_time >= r._tm_since")});
        steps.write(repeats_, write::DeleteMatching{versions_.moment(), placing_.spans, is_spanned});
        const Sql others = lacking_key(timeline, versions_.moment(), where(periods, sql("NOT _tm_deleted")));
        steps.write(repeats_, write::Insert{versions_.entry_columns(), select_entries(versions_, others)});
    }

private:
    [[nodiscard]] Sql rivals() const {
        const auto from = [&](Origin origin, const Sql& entries) {
            return sql(
                "SELECT {columns}, {origin} AS _tm_origin, FALSE AS _tm_is_earlier\nFROM {entries} AS e",
                {{"columns", listed(versions_.entry_columns())}, {"origin", code(origin)}, {"entries", entries}});
        };
        const Sql repeats = within_spans(versions_, repeats_, placing_.spans, sql("r._tm_time >= s._tm_since"));
        return subquery(union_all({from(Origin::Read, placing_.entries), from(Origin::Repeat, subquery(repeats)),
                                   rivals_of_versions(planner_.dialect, versions_, held_)}));
    }

    // A relation of the one entry for each key and time, with further `items` over it and its rivals.
    [[nodiscard]] Sql winners(const Sql& items = {}) const {
        const Contest contest = history_.contest();
        const Sql best_first =
            commas({comes_from(Origin::End), placing_.yields ? comes_from(Origin::Read) : Sql(),
                    by_tie_breaker(contest), sql("_tm_origin"), by_carried(planner_.dialect, contest)});
        const Sql ranked =
            sql("SELECT {items}, row_number() OVER (PARTITION BY {moment} ORDER BY {best_first}) AS _tm_rank\nFROM "
                "{rivals} AS r",
                {{"items", commas({sql("r.*"), items})},
                 {"moment", listed(versions_.moment())},
                 {"best_first", best_first},
                 {"rivals", rivals()}});
        return where(subquery(ranked), sql("_tm_rank = 1"));
    }

    // A relation of the edits that make the repeats hold every winner.
    [[nodiscard]] Sql repeat_edits() const {
        const auto of_repeat = [&](const Sql& value) {
            return sql(
                "first_value({value}) OVER (PARTITION BY {moment} ORDER BY {is_repeat} DESC)",
                {{"value", value}, {"moment", listed(versions_.moment())}, {"is_repeat", comes_from(Origin::Repeat)}});
        };
        const auto changes =
            each(comparables(planner_.dialect, versions_.payload() + Columns{deleted_column()}), [&](const Sql& value) {
                return sql("{value} IS DISTINCT FROM {stored}", {{"value", value}, {"stored", of_repeat(value)}});
            });
        const Sql edit = sql("CASE WHEN NOT {has_repeat} THEN {insert} WHEN {differs} THEN {update} END AS _tm_edit",
                             {{"has_repeat", of_repeat(comes_from(Origin::Repeat))},
                              {"insert", edit_code(Edit::Insert)},
                              {"differs", any_of(changes)},
                              {"update", edit_code(Edit::Update)}});
        return where(winners(edit), sql("_tm_edit IS NOT NULL AND NOT _tm_is_earlier"));
    }

    // One scratch table takes the edits of both, since a statement costs more than ranking the entries twice.
    void write_together(const Sql& version_edits) {
        const Columns of_versions = Columns{{{"_tm_was_open"}, Type::boolean()}} +
                                    without(versions_.edited().columns, versions_.entry_columns());
        const Columns of_repeats{time_column(), deleted_column()};
        const Staged both = planner_.steps.stage("edits", sql(R"(
            SELECT _tm_edit, {shared}, {of_versions}, {no_repeat} FROM {version_edits} AS v
            UNION ALL
            SELECT _tm_edit, {shared}, {no_version}, {of_repeats} FROM {repeat_edits} AS r)",
                                                              {{"shared", listed(versions_.key + versions_.payload())},
                                                               {"of_versions", listed(of_versions)},
                                                               {"no_version", nulls(planner_.dialect, of_versions)},
                                                               {"of_repeats", listed(of_repeats)},
                                                               {"no_repeat", nulls(planner_.dialect, of_repeats)},
                                                               {"version_edits", subquery(version_edits)},
                                                               {"repeat_edits", repeat_edits()}}));
        const Staged own{planner_.steps.new_fact(), both.rows};
        planner_.steps.define(own.table, where(both.table, sql("_tm_time IS NULL")));
        apply_version_edits(planner_, history_, own);
        planner_.steps.branch(both.rows, [&] {
            write_edits(planner_, {repeats_, versions_.moment(), versions_.entry_columns()},
                        where(both.table, sql("_tm_time IS NOT NULL")));
        });
    }

    NodePlanner& planner_;
    const History& history_;
    const Versions& versions_;
    const TableName& repeats_;
    const Placing& placing_;
    Sql held_;
};

// A relation of those entries at which no stored version begins.
Sql beside_versions(const Versions& versions, const Sql& entries) {
    return lacking_key(entries, versions.moment(), subquery(version_entries(versions, versions.table)));
}

}  // namespace

Sql stored_entries(const Dialect& dialect, const Versions& versions, const TableName& repeats) {
    const Sql others = dialect.traits().has_transactions ? repeats : beside_versions(versions, repeats);
    return union_all({version_entries(versions, versions.table), select_entries(versions, others)});
}

void place_entries(NodePlanner& planner, const History& history, const TableName& repeats, const Placing& placing) {
    Placer(planner, history, repeats, placing).place();
}

void remember_first_repeats(NodePlanner& planner, const Versions& versions, const TableName& repeats,
                            const Sql& entries) {
    const Sql others = planner.dialect.traits().has_transactions ? beside_versions(versions, entries) : entries;
    planner.steps.write(repeats, write::Insert{versions.entry_columns(), select_entries(versions, others)});
}

}  // namespace tidemark
