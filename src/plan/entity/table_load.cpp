#include "plan/entity/table_load.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/entity/changed_keys.h"
#include "plan/entity/track_rows.h"
#include "plan/reading/binder.h"
#include "plan/reading/reader.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

using Expressions = std::vector<const Located*>;

bool check_types(Binder& binder, const MappedTable& table) {
    std::vector<bool> fits{binder.check_reading(table.reading), binder.check_condition(table.where),
                           binder.check_time(table.time)};
    for (const MappedField& field : table.fields)
        fits.insert(fits.end(), {binder.check_condition(field.where), binder.check_time(field.time)});
    return std::find(fits.begin(), fits.end(), false) == fits.end();
}

// An expression that takes the row whole, or picks columns by pattern, needs them all.
Columns mentioned_columns(const Source& source, const Expressions& expressions) {
    std::string text;
    for (const Located* expression : expressions) text += expression->text + "\n";
    if (mentions(text, source.alias) || mentions(text, {"columns"})) return source.columns;
    Columns columns = source.columns;
    std::erase_if(columns, [&](const Column& column) { return !mentions(text, column.name); });
    return columns.empty() ? source.columns : columns;
}

std::string definition_of(const std::vector<const Track*>& tracks, const Expressions& expressions,
                          const std::vector<History>& histories) {
    std::vector<std::string> parts;
    for (const Located* expression : expressions) parts.push_back(normalized(expression->text));
    for (std::size_t at = 0; at < tracks.size(); ++at) {
        parts.push_back(fmt::format("{} {} {}", tracks[at]->storage.table.name, static_cast<int>(tracks[at]->ingestion),
                                    listed(histories[at].versions.payload()).text()));
        parts.push_back(fmt::format("{} {} {} {}", rules_of(*tracks[at]), histories[at].deletes_missing(),
                                    histories[at].has_deletion_rows, histories[at].copies.has_value()));
        for (const Column& column : histories[at].versions.values) {
            parts.push_back(
                fmt::format("{} {} {}", static_cast<int>(column.type.kind), column.type.precision, column.type.scale));
        }
    }
    return join(parts, "\n");
}

// Rows of one key bear on each other only within one time, if every track that reads the window has the same one.
std::vector<Sql> identity_of(const Dialect& dialect, const MappedTable& table, const std::vector<TrackRows>& tracks) {
    std::vector<std::optional<Sql>> times;
    for (const TrackRows& track : tracks) {
        if (track.reads_window()) times.push_back(track.identifying_time());
    }
    const bool shared = !times.empty() && std::count(times.begin(), times.end(), times.front()) == std::ssize(times);
    if (shared && times.front()) return {key_text(dialect, table), *times.front()};
    return {key_text(dialect, table)};
}

}  // namespace

Expressions expressions_of(const MappedTable& table, std::optional<Located>& storage) {
    Expressions expressions = expressions_of(table.reading, storage);
    const auto add = [&](const std::optional<Located>& expression) {
        if (expression) expressions.push_back(&*expression);
    };
    for (const Located& part : table.key) expressions.push_back(&part);
    add(table.time);
    add(table.where);
    for (const MappedField& field : table.fields) {
        expressions.push_back(&field.expression);
        add(field.where);
        add(field.time);
    }
    for (const MappedRelationship& relationship : table.relationships) expressions.push_back(&relationship.target);
    return expressions;
}

std::string mark_name(const Entity& entity, const MappedTable& table) {
    int repeat = 0;
    for (const MappedTable* other = entity.tables.data(); other != &table; ++other) {
        if (same_name(other->table.text, table.table.text)) ++repeat;
    }
    return repeat == 0 ? lower(table.table.text) : fmt::format("{} ({})", lower(table.table.text), repeat + 1);
}

std::optional<std::vector<Columns>> plan_table_load(NodePlanner& planner, const Entity& entity,
                                                    const MappedTable& table, const std::vector<const Track*>& tracks) {
    std::optional<Source> source = bind_table(planner, table.table, table.extracted_as);
    if (!source) return {};
    Binder binder(planner, *source);
    std::optional<Located> window_condition;
    const Expressions expressions = expressions_of(table, window_condition);
    source->add_pseudo_columns(expressions);
    if (!binder.bind(expressions) || !check_types(binder, table)) return {};

    std::vector<TrackRows> rows;
    std::vector<History> histories;
    std::vector<Columns> stored;
    for (const Track* track : tracks) {
        rows.emplace_back(planner, entity, *track, *source, binder).add_probes();
        Versions& versions = histories.emplace_back(rows.back().history()).versions;
        const EditedTable edited = versions.edited();
        const TableShape shape = planner.deployment.table(
            {versions.table, edited.columns, Keeping::Durable, Drift::Convert, edited.identity});
        versions.others = without(shape.all, shape.wanted);
        stored.push_back(shape.all);
    }

    const bool windowed =
        std::any_of(rows.begin(), rows.end(), [](const TrackRows& track) { return track.reads_window(); });
    Read read{*source, table.reading, mark_name(entity, table), definition_of(tracks, expressions, histories),
              windowed};
    if (table.reading.has_cursor()) read.cursor_type = binder.type_of(*table.reading.batch_expression);
    if (table.where) read.filter = bracketed(table.where->text);
    read.needed = mentioned_columns(*source, expressions);
    read.identity = identity_of(planner.dialect, table, rows);
    read.clocks.safe_clock = safe_clock_of(planner, planner.planning.graph.find(table));
    read.is_tracked = unknown_changes(planner, table, *source).empty();
    const auto is_window = [](const Located* expression) { return uses_window_function(expression->text); };
    if (std::none_of(expressions.begin(), expressions.end(), is_window))
        read.narrow = [&] { return changed_rows(planner, table, *source); };
    read_source(planner, read, [&](const Window& window) {
        for (std::size_t at = 0; at < rows.size(); ++at) {
            histories[at].redefined = window.redefined;
            histories[at].scope = window.scope;
            const bool takes_window = rows[at].reads_window() || window.is_whole;
            histories[at].is_routine = window.is_routine && takes_window;
            rows[at].write(histories[at], takes_window ? window.rows : source->relation);
        }
    });
    return stored;
}

}  // namespace tidemark
