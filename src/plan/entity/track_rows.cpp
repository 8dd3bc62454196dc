#include "plan/entity/track_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "base/text.h"
#include "graph/entity_objects.h"
#include "plan/columns.h"
#include "plan/erasure/suppressions.h"
#include "plan/reading/binder.h"
#include "plan/reading/row_rules.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

const Field& field_named(const Entity& entity, const std::string& id) {
    const Field* found = nullptr;
    for (const Attribute& attribute : entity.attributes) {
        for (const Field& field : attribute.fields) {
            if (field.id.text == id) found = &field;
        }
    }
    assert(found != nullptr);
    return *found;
}

Sql condition(const std::optional<Located>& expression) {
    return expression ? bracketed(expression->text) : Sql();
}

Identifier raw_name(std::size_t index) {
    return {fmt::format("_tm_value_{}", index + 1)};
}

}  // namespace

Sql key_text(const Dialect& dialect, const MappedTable& table) {
    return dialect.as_key(
        key_text_of(dialect, each(table.key, [&](const Located& part) { return runnable(part.text, dialect); })));
}

TrackRows::TrackRows(NodePlanner& planner, const Entity& entity, const Track& track, const Source& source,
                     const Binder& binder)
    : planner_(&planner), track_(&track), source_(&source), binder_(&binder) {
    for (const MappedField* mapped : track.fields) {
        const Field& field = field_named(entity, mapped->field);
        const Rounding rounding = field.role == Field::Role::Number ? Rounding::Allowed : Rounding::Refused;
        values_.push_back({&mapped->expression, field_column(field, planner.dialect), field.id.text, rounding});
    }
    const Reading& reading = track.table->reading;
    time_ = row_time(track.time, reading, source, binder);
    if (track.relationship == nullptr) {
        tie_ = tie_breaker_of(reading, time_);
        return;
    }
    values_.push_back({&track.relationship->target,
                       {{"_tm_target"}, Type::text()},
                       track.relationship->relationship,
                       Rounding::Refused});
    if (track.ingestion != Ingestion::Full) tie_ = cursor_as_tie_breaker(reading, time_);
}

Column TrackRows::tie_column() const {
    const Type& type = binder_->type_of(*tie_);
    const std::string definition = normalized(tie_->text) + planner_->dialect.type_name(type).text();
    return {{"_tm_tie_" + digest(definition).substr(0, 8)}, type};
}

History TrackRows::history() const {
    const Reading& reading = track_->table->reading;
    Columns values;
    for (const Value& value : values_)
        values.push_back(track_->relationship == nullptr ? value.column : targets_column());

    History history{.versions = track_versions(track_->storage, values),
                    .ingestion = track_->ingestion,
                    .dating = time_ ? Dating::ByRow : Dating::ByRunTime,
                    .on_missing = reading.on_missing,
                    .has_deletion_rows = reading.delete_when.has_value(),
                    .guard = {source_->subject, is_empty(source_->relation), reading.allow_shrink}};
    if (tie_) {
        history.tie_breaker = TieBreaker{tie_column().name, tie_column().type};
        (reads_by_watermark(track_->ingestion) ? history.versions.carried : history.unstored) = {tie_column()};
    }
    if (reading.snapshot_by && track_->ingestion == Ingestion::Full) history.copies.emplace();
    return history;
}

bool TrackRows::reads_window() const {
    const MappedTable& table = *track_->table;
    std::vector<std::optional<Located>> expressions(table.key.begin(), table.key.end());
    expressions.insert(expressions.end(), {time_, tie_, table.reading.delete_when});
    for (const Value& value : values_) expressions.emplace_back(*value.expression);
    const auto needs_all_rows = [](const std::optional<Located>& expression) {
        return expression && uses_window_function(expression->text);
    };
    return reads_by_watermark(track_->ingestion) &&
           std::none_of(expressions.begin(), expressions.end(), needs_all_rows);
}

std::optional<Sql> TrackRows::identifying_time() const {
    if (!time_ || uses_now(time_->text)) return {};
    const Sql time = bracketed(time_->text);
    return track_->where
               ? sql("CASE WHEN {where} THEN {time} END", {{"where", condition(track_->where)}, {"time", time}})
               : time;
}

Sql TrackRows::converted(const Value& value, const Sql& raw) const {
    return convert(planner_->dialect, raw, binder_->type_of(*value.expression), value.column.type, value.label,
                   value.rounding);
}

Sql TrackRows::computed(const Sql& rows, const Sql& items) const {
    const Sql filter = Sql::join({condition(track_->table->where), condition(track_->where)}, " AND ");
    return sql("SELECT\n    {items}\nFROM {rows} AS {alias}\n{where}",
               {{"items", items},
                {"rows", rows},
                {"alias", source_->alias},
                {"where", filter.empty() ? filter : sql("WHERE {filter}", {{"filter", filter}})}});
}

// The user's expressions are computed in an inner query, since a conversion may evaluate its value more than once.
RawRows TrackRows::raw(const Sql& rows) const {
    const Dialect& dialect = planner_->dialect;
    const MappedTable& table = *track_->table;
    RawRows raw{.key = {entity_key_column()}};
    std::vector<Sql> inner;
    std::vector<Sql> outer;
    std::vector<Sql> typed;
    const auto pass = [&](const Sql& expression, const Identifier& name, const Sql& finished = {}) {
        inner.push_back(aliased(expression, name));
        outer.emplace_back(name);
        typed.push_back(finished.empty() ? name : aliased(finished, name));
    };
    const Identifier& key = raw.key.front().name;
    if (table.key.size() == 1 && binder_->type_of(table.key.front()).kind == Type::Kind::Integer) {
        pass(runnable(table.key.front().text, dialect), key, dialect.as_key(dialect.cast(key, Type::text())));
    } else {
        pass(key_text(dialect, table), key);
    }
    pass(time_ ? time_of(*planner_, *time_, *binder_) : occasion::run_time, {"_tm_time"});
    pass(is_deletion(dialect, table.reading), {"_tm_deleted"});
    if (tie_) pass(runnable(tie_->text, dialect), tie_column().name);
    if (table.reading.snapshot_by) pass(time_of(*planner_, *table.reading.snapshot_by, *binder_), {"_tm_copy"});
    for (std::size_t at = 0; at < values_.size(); ++at) {
        const Value& value = values_[at];
        const Identifier& name = value.column.name;
        const Type& type = binder_->type_of(*value.expression);
        // Equal numbers may have different texts, as 1.0 and 1.00 do.
        const bool waits = holds_all(value.column.type, type) &&
                           (value.column.type.kind != Type::Kind::Text || type.kind == Type::Kind::Integer);
        inner.push_back(aliased(runnable(value.expression->text, dialect), raw_name(at)));
        outer.push_back(aliased(waits ? raw_name(at) : converted(value, raw_name(at)), name));
        typed.push_back(waits ? aliased(converted(value, name), name) : name);
        raw.values.push_back({name, waits ? type : value.column.type});
    }
    raw.rows = subquery(
        sql("SELECT\n    {columns}\nFROM {computed} AS c",
            {{"columns", Sql::join(outer, ",\n")}, {"computed", subquery(computed(rows, Sql::join(inner, ",\n")))}}));
    const Entity& entity = *std::get<EntityNode>(planner_->node.content).entity;
    raw.rows = where(raw.rows, all_of({is_unerased_key(*planner_, entity, dialect.cast(key, Type::text()))}));
    raw.typed = commas(typed);
    return raw;
}

void TrackRows::write(History history, const Sql& rows) const {
    if (history.copies && (track_->where || track_->table->where)) {
        history.copies->times = sql("SELECT DISTINCT {copy} AS _tm_copy FROM {rows} AS {alias}",
                                    {{"copy", time_of(*planner_, *track_->table->reading.snapshot_by, *binder_)},
                                     {"rows", rows},
                                     {"alias", source_->alias}});
    }
    const RawRows unconverted = raw(rows);
    const Sql typed =
        subquery(sql("SELECT {typed}\nFROM {rows} AS r", {{"typed", unconverted.typed}, {"rows", unconverted.rows}}));
    if (track_->relationship == nullptr) history.raw = unconverted;
    write_history(*planner_, history,
                  history.raw ? typed : planner_->steps.stage_light("sets", as_sets(typed), history.is_routine));
}

Sql TrackRows::is_unerased_target() const {
    const Project& project = planner_->planning.project;
    const auto is_it = [&](const Relationship& relationship) {
        return relationship.id == track_->relationship->relationship;
    };
    const Entity* target =
        find_entity(project, std::find_if(project.relationships.begin(), project.relationships.end(), is_it)->target);
    return target == nullptr ? Sql() : is_unerased_key(*planner_, *target, sql("_tm_target"));
}

Sql TrackRows::as_sets(const Sql& rows) const {
    const bool whole_key = track_->ingestion == Ingestion::Full;
    const Sql copy = whole_key && track_->table->reading.snapshot_by ? sql("_tm_copy") : Sql();
    const auto group = [&](const Sql& time) { return commas({sql("_tm_key"), copy, whole_key ? Sql() : time}); };
    const Sql tie = tie_ ? Sql(tie_column().name) : Sql();
    const Sql members = tie_ ? best_rows(rows, group(sql("_tm_time")), tie) : rows;
    return sql(
        R"(
        SELECT {passed}, max(_tm_time) AS _tm_time,
               count(CASE WHEN NOT _tm_deleted THEN 1 END) = 0 AS _tm_deleted,
               {targets} AS _tm_targets
        FROM {members} AS m
        GROUP BY {group})",
        {{"passed", commas({sql("_tm_key"), copy, tie})},
         {"targets", planner_->dialect.text_set(sql("_tm_member"))},
         {"members", sql("(SELECT r.*, CASE WHEN {counts} THEN _tm_target END AS _tm_member FROM {rows} AS r)",
                         {{"counts", all_of({sql("NOT _tm_deleted"), is_unerased_target()})}, {"rows", members}})},
         {"group", commas({group(sql("m._tm_time")), tie})}});
}

void TrackRows::add_probes() const {
    const auto probe = [&](const Located& expression, const Sql& raw, const Sql& value, const std::string& subject) {
        const Sql query =
            sql("SELECT count({value}) FROM {rows} AS c",
                {{"value", value}, {"rows", subquery(computed(source_->relation, aliased(raw, raw_name(0))))}});
        planner_->plan.probes.push_back(
            {query, [span = expression.span](auto /*offset*/) { return span; }, subject + " cannot be loaded", ""});
    };
    const Dialect& dialect = planner_->dialect;
    for (const Located& part : track_->table->key) probe(part, runnable(part.text, dialect), raw_name(0), "the key");
    if (time_)
        probe(*time_, time_of(*planner_, *time_, *binder_), raw_name(0), fmt::format("the time '{}'", time_->text));
    for (const Value& value : values_) {
        probe(*value.expression, runnable(value.expression->text, dialect), converted(value, raw_name(0)),
              fmt::format("the attribute '{}'", value.label));
    }
}

}  // namespace tidemark
