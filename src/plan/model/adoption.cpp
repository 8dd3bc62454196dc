#include "plan/model/adoption.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/model/model_target.h"
#include "plan/reading/source.h"
#include "plan/writers/history/timelines.h"
#include "sql/conversion.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

// The two columns of a period: by the model's own names, or by those that dbt, SQLMesh and dlt give them.
Columns period_of(const Columns& columns, const strategy::Temporal& temporal) {
    const auto bare = [](const Located& name) { return join(name_parts(name.text), "."); };
    const std::array<std::pair<std::string, std::string>, 4> names{
        {{bare(temporal.valid_from), bare(temporal.valid_to)},
         {"dbt_valid_from", "dbt_valid_to"},
         {"valid_from", "valid_to"},
         {"_dlt_valid_from", "_dlt_valid_to"}}};
    for (const auto& [from, to] : names) {
        const Column* start = find_column(columns, from);
        const Column* end = find_column(columns, to);
        if (start != nullptr && end != nullptr) return {*start, *end};
    }
    return {};
}

// A far end stands for none. A row that dbt added to mark a deletion is no version, and neither is one of no length.
Sql periods_of(const Dialect& dialect, const Source& table, const Columns& period) {
    const Column* deleted = find_column(table.columns, "dbt_is_deleted");
    const Sql is_version = deleted == nullptr ? boolean(true)
                                              : sql("coalesce(lower({flag}), '') <> 'true'",
                                                    {{"flag", dialect.cast(deleted->name, Type::text())}});
    const Sql timed = sql(R"(
        SELECT t.*, {from} AS _tm_from, CASE WHEN {end} IS NOT NULL AND {to} < {far} THEN {to} END AS _tm_to
        FROM {table} AS t
        WHERE {is_version})",
                          {{"from", effective_time(dialect, period[0].name, period[0].type)},
                           {"end", period[1].name},
                           {"to", effective_time(dialect, period[1].name, period[1].type)},
                           {"far", dialect.timestamp(parse_timestamp("2999-01-01").value())},
                           {"table", table.relation},
                           {"is_version", is_version}});
    return where(subquery(timed), sql("_tm_to IS DISTINCT FROM _tm_from"));
}

void refuse_broken_history(NodePlanner& planner, const Source& table, const Columns& key, const Sql& periods) {
    const Sql ordered =
        sql("(SELECT p.*, lead(_tm_from) OVER (PARTITION BY {key} ORDER BY _tm_from) AS _tm_next FROM {periods} AS p)",
            {{"key", listed(key)}, {"periods", periods}});
    const Sql is_broken = any_of({any_null(key), sql("_tm_to < _tm_from"),
                                  sql("(_tm_next IS NOT NULL AND (_tm_to IS NULL OR _tm_to > _tm_next))")});
    planner.steps.refuse(
        shown(planner.dialect, key),
        sql("FROM {ordered} AS o WHERE {broken}", {{"ordered", ordered}, {"broken", is_broken}}),
        fmt::format(
            "{} cannot be adopted, since it has a NULL key or periods that overlap or run backwards, for the keys",
            table.subject),
        "mend those rows, or adopt a view that leaves them out");
}

// Its rows go into a new table of the query's columns, so any other column would be lost.
void check_displacing(const NodePlanner& planner, const Source& table, const Columns& unread) {
    if (!planner.dialect.traits().defines_atomically() || planner.planning.request.is_for_scripts)
        throw Refusal(fmt::format("{} has the model's own name, which only `run` on DuckDB or PostgreSQL can take over",
                                  table.subject),
                      "rename that table, and adopt it by its new name");
    for (const Column& column : unread) {
        const std::string name = lower(column.name.name);
        if (name.starts_with("dbt_") || name.starts_with("_dlt_")) continue;
        throw Refusal(fmt::format("adopting {} in place would lose its column '{}', which the query lacks",
                                  table.subject, column.name.name),
                      "select that column too, or rename the table and adopt it by its new name");
    }
}

std::optional<Source> bind_adopted(NodePlanner& planner, const Located& name) {
    const std::vector<std::string> parts = name_parts(name.text);
    const Description description = planner.planning.catalog.columns_of(parts);
    if (description.error) {
        planner.plan.problems.error(name.span, fmt::format("cannot read the table '{}' to adopt", name.text),
                                    table_hint(planner, parts));
        return {};
    }
    Source table{name.text, dotted(parts), dotted(parts), {parts.back()}, description.columns};
    table.make_storable(planner.dialect);
    return table;
}

}  // namespace

std::optional<Adoption> Adoption::prepare(NodePlanner& planner, const strategy::Temporal& temporal,
                                          const Columns& columns, const Columns& key) {
    const TableName target = target_name(planner);
    if (!temporal.adopt || planner.discard_history) return {};
    if (planner.deployment.has_table(target)) {
        if (planner.record.tracks.empty() || planner.record.tracks.front().rules == name_of(Storing::History))
            return {};
    }
    const Located& name = *temporal.adopt;
    const std::optional<Source> table = bind_adopted(planner, name);
    if (!table) return {};
    const Columns period = period_of(table->columns, temporal);
    if (const Columns lacking = without(key, table->columns); period.empty() || !lacking.empty()) {
        planner.plan.problems.error(
            name.span,
            fmt::format("{} lacks {}", name.text,
                        period.empty() ? "the two columns of a period"
                                       : "the key's column '" + lacking.front().name.name + "'"),
            period.empty() ? "name them in valid_from_col and valid_to_col"
                           : "adopt a view that has it under that name");
        return {};
    }

    Sql periods = periods_of(planner.dialect, *table, period);
    const bool is_in_place = same_name(join(name_parts(name.text), "."), display(target)) &&
                             !planner.planning.ledger.owners.contains(target);
    if (is_in_place) {
        check_displacing(planner, *table, without(table->columns, columns + period));
        planner.deployment.displace(target);
    }
    planner.deployment.prepare(planner.steps.collect([&] {
        periods = planner.steps.stage("adopted", select_all(periods)).table;
        refuse_broken_history(planner, *table, key, periods);
    }));
    planner.plan.reasons.push_back(fmt::format("takes over the history of {}", name.text));
    return Adoption(table->columns, periods);
}

void Adoption::fill(NodePlanner& planner, const History& history) const {
    const Dialect& dialect = planner.dialect;
    const Versions& versions = history.versions;
    const auto items = each(versions.key + versions.payload(), [&](const Column& column) {
        const Column* old = find_column(columns_, column.name.name);
        return aliased(old == nullptr ? dialect.null(column.type)
                                      : convert(dialect, old->name, old->type, column.type, old->name.name),
                       column.name);
    });
    // A script that is run again finds the table filled.
    const Sql rows = subquery(
        sql("SELECT {items}, _tm_from AS {from}, _tm_to AS {to}\nFROM {periods} AS p\nWHERE {is_empty}",
            {{"items", commas(items)},
             {"from", versions.valid_from.name},
             {"to", versions.valid_to.name},
             {"periods", periods_},
             {"is_empty", planner.planning.request.is_for_scripts ? is_empty(versions.table) : boolean(true)}}));
    const Sql entries =
        subquery(union_all({version_entries(versions, rows), deletion_entries(dialect, versions, rows)}));
    // The rows have their own times, whatever dates the model's later ones.
    History adopted = history;
    adopted.dating = Dating::ByRow;
    planner.deployment.follow(planner.steps.collect(
        [&] { write_first_timelines(planner, adopted, where(entries, all_of({planner.is_unerased}))); }));
}

}  // namespace tidemark
