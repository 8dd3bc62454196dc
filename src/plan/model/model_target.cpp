#include "plan/model/model_target.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/objects/track_records.h"

#include "sql/expression.h"

#include "plan/model/kept_rows.h"
#include "plan/model/narrowed_query.h"
#include "plan/objects/published_name.h"
#include "plan/reading/binder.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

TrackRecord record_of(const Node& node, const TableName& table, const WantedTarget& wanted) {
    std::vector<std::string> key = column_names(wanted.key);
    std::sort(key.begin(), key.end());
    return {table,
            join(column_names(wanted.key), "\n"),
            name_of(wanted.storing),
            lower(join(key, ", ")),
            keeps_rows(node) ? kept_rows_field : lower(join(column_names(wanted.added), ", ")),
            {}};
}

// A key that differs only by `renamed_columns` is the same key.
TrackRecord with_present_names(TrackRecord before, const TrackRecord& now, const Block& block) {
    std::vector<std::string> key = split(lower(before.source), '\n');
    for (std::string& part : key)
        part = block.renamed_columns.contains(part) ? lower(block.renamed_columns.at(part)) : part;
    if (key == split(lower(now.source), '\n')) before.key = now.key;
    return before;
}

bool holds_history(const TrackRecord& record) {
    return record.rules == name_of(Storing::History) || record.rules == name_of(Storing::Changes) ||
           record.rules == name_of(Storing::Snapshots);
}

bool goes_by_key(const TrackRecord& record) {
    return record.rules != name_of(Storing::Replace) && record.rules != name_of(Storing::Partitions);
}

// Gives whether the stored rows must go: those of another strategy are no history, and those that were never kept by
// key can be had again.
bool check_change(NodePlanner& planner, const TrackRecord& before, const TrackRecord& now, const TableName& table) {
    if (holds_history(before) && now.rules != before.rules) {
        throw Refusal(fmt::format("{} holds history, which another strategy would lose", display(table)),
                      fmt::format("keep `{}`, or run this node with --discard-history", before.rules));
    }
    if (holds_history(before) && before.field != now.field) {
        throw Refusal(
            fmt::format("the periods of {} are stored as {}, and not as {}", display(table), before.field, now.field),
            "change valid_from_col and valid_to_col back, or run this node with --discard-history");
    }
    if (!holds_history(before) && holds_history(now)) return true;
    if (goes_by_key(before) && goes_by_key(now) && before.key != now.key) {
        const Columns stored = stored_columns(table, planner.planning.catalog);
        const Column* shown = find_column(stored, split(before.key, ',').front());
        refuse_new_key(planner, table, (shown == nullptr ? stored.front() : *shown).name, planner.node.name, before.key,
                       now.key);
    }
    return false;
}

// Rows that were stored without regard to a key may break it. The query still has them, so they can go.
void drop_rows_without_one_key(NodePlanner& planner, const Target& target) {
    const Sql repeated = sql("(SELECT {key} FROM {table} GROUP BY {key} HAVING count(*) > 1)",
                             {{"key", listed(target.key)}, {"table", target.name}});
    planner.deployment.record(target.name, delete_by_key(target.key, repeated));
    planner.deployment.record(target.name, write::Delete{any_null(target.key)});
}

// Only a history remembers each copy, and so can do without the ones that have not changed.
std::optional<Narrowed> changed_copies(NodePlanner& planner, const ModelInput& input) {
    const Columns copy = column_named(input.source.columns, input.reading.snapshot_by);
    const bool is_history =
        std::holds_alternative<strategy::Temporal>(std::get<SqlModel>(planner.node.block->content).strategy);
    if (copy.empty() || !copy.front().type.is_time() || !is_history) return {};
    const NarrowedQuery narrowed = narrow_query(planner, input.source, {copy.front(), {}}, true);
    if (!narrowed.partitions) return {};
    return Narrowed{where(narrowed.rows, narrowed.partitions->from_first_on(copy.front().name))};
}

// BigQuery partitions no window by these, and no statement is tried before the scripts run.
void refuse_unfit_key(const NodePlanner& planner, const Columns& key) {
    using enum Type::Kind;
    for (const Column& part : key) {
        if (part.type.kind != Float && part.type.kind != Json && part.type.kind != TextList && part.type.kind != Other)
            continue;
        throw Refusal(fmt::format("BigQuery cannot have '{}', of type {}, in a key", part.name.name,
                                  planner.dialect.type_name(part.type).text()),
                      "cast it to STRING or NUMERIC");
    }
}

}  // namespace

std::optional<Binder> ModelInput::bind(NodePlanner& planner) const {
    Binder binder(planner, source);
    std::optional<Located> window_condition;
    const bool fits = binder.bind(expressions_of(reading, window_condition)) && binder.check_reading(reading);
    return fits ? std::optional(binder) : std::nullopt;
}

WipeGuard ModelInput::guard() const {
    return {"its source", all_of({a_table_is_empty, is_empty(source.relation)}), reading.allow_shrink};
}

Read ModelInput::read(NodePlanner& planner, const Binder& binder, const Columns& identity) const {
    std::optional<Located> window_condition;
    std::vector<std::string> definition{normalized(query.text()), listed(identity).text(),
                                        std::to_string(static_cast<int>(reading.on_missing))};
    if (const auto* model = std::get_if<SqlModel>(&planner.node.block->content))
        definition.push_back(std::to_string(model->strategy.index()));
    for (const Located* expression : expressions_of(reading, window_condition))
        definition.push_back(normalized(expression->text));

    Read read{source, reading, "query", join(definition, "\n"), true};
    if (reading.has_cursor()) read.cursor_type = binder.type_of(*reading.batch_expression);
    read.needed = source.columns;
    read.identity = comparables(planner.dialect, identity);
    read.is_costly = is_costly;
    read.is_tracked = is_tracked;
    const auto& tables = std::get<ModelNode>(planner.node.content).query.tables;
    if (tables.size() == 1)
        read.clocks.safe_clock = safe_clock_of(planner, planner.planning.graph.find(tables.front().name));
    read.narrow = [this, &planner,
                   candidates = identity.empty() ? cursor_column() : identity]() -> std::optional<Narrowed> {
        if (reading.snapshot_by) return changed_copies(planner, *this);
        std::string obstacle;
        for (const Column& column : candidates) {
            const NarrowedQuery narrowed = narrow_query(planner, source, {column, {}});
            obstacle = narrowed.obstacle;
            if (!narrowed.partitions) continue;
            const Sql is_touched = narrowed.partitions->holds(planner.dialect, column.name);
            return Narrowed{where(narrowed.rows, is_touched), is_touched};
        }
        if (!obstacle.empty()) planner.plan.reasons.push_back("cannot tell which keys changed, since " + obstacle);
        return {};
    };
    return read;
}

Sql ModelInput::whole(NodePlanner& planner) const {
    return is_costly ? planner.steps.stage("result", select_all(source.relation)).table : source.relation;
}

std::string name_of(Storing storing) {
    constexpr std::array names{"table", "append", "merge", "partitions", "temporal", "changes", "snapshots"};
    return names.at(static_cast<std::size_t>(storing));
}

TableName target_name(const NodePlanner& planner) {
    return published_name(planner.planning, lower(planner.node.name));
}

Target deploy_target(NodePlanner& planner, const Columns& columns, const WantedTarget& wanted) {
    if (planner.dialect.traits().is_offline) refuse_unfit_key(planner, wanted.key);
    const TableName name = target_name(planner);
    const TrackRecord now = record_of(planner.node, name, wanted);
    const bool was_stored = !planner.record.tracks.empty() && planner.deployment.has_table(name);
    const TrackRecord before =
        was_stored ? with_present_names(planner.record.tracks.front(), now, *planner.node.block) : now;
    const WantedTable table{
        .name = name,
        .columns = columns + wanted.added,
        .keeping = holds_history(now) ? Keeping::Durable : Keeping::Disposable,
        .drift = wanted.storing == Storing::Replace || wanted.is_reloaded ? Drift::Replace : Drift::Widen,
        .index = wanted.index,
        .layout = wanted.partitioning ? wanted.partitioning->layout() : Layout{},
        .last = wanted.storing == Storing::History ? wanted.added : Columns{},
        .excluded = wanted.excluded,
        .discards_rows = check_change(planner, before, now, name)};
    Target target = deploy_table(planner, table, columns, wanted.key);
    // A copy is written whole, so its period says all that there is to know of it.
    if (planner.node.layer() == Layer::Base || wanted.storing != Storing::Replace)
        planner.changes.declare(wanted.storing == Storing::Snapshots ? wanted.added : target.shape.wanted);
    record_tracks(planner, {now}, table.discards_rows ? Repeating::Harms : Repeating::IsSafe);
    if (!goes_by_key(before) && !target.key.empty()) drop_rows_without_one_key(planner, target);
    return target;
}

void forget_strategy(NodePlanner& planner) {
    record_tracks(planner, {});
}

}  // namespace tidemark
