#include "plan/step_builder.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "plan/columns.h"

namespace tidemark {

// Where scratch tables are real ones, nodes that load at the same time share their schema.
StepBuilder::StepBuilder(const Dialect& dialect, bool fills_branches, const std::string& node)
    : dialect_(&dialect),
      fills_branches_(fills_branches),
      scratch_prefix_(dialect.traits().has_transactions ? "_tm_" : fmt::format("_tm_{}_", digest(node))) {}

Identifier StepBuilder::scratch_name(std::string_view name, Fact fact) const {
    return {fmt::format("{}{}_{}", scratch_prefix_, name, fact.slot)};
}

Fact StepBuilder::Measurement::add(std::string_view name, const Type& type, const Sql& expression) {
    const Column column{{std::string(name)}, type};
    expressions_.push_back(expression);
    readings_.push_back({builder_->new_fact(), column});
    return readings_.back().fact;
}

Fact StepBuilder::Measurement::count(std::string_view name, const Sql& expression) {
    const Fact fact = add(name, Type::integer(), expression);
    readings_.back().is_count = true;
    return fact;
}

void StepBuilder::Measurement::derive() {
    for (std::size_t at = 0; at < readings_.size(); ++at)
        readings_[at].formula = builder_->dialect_->cast(expressions_[at], readings_[at].column.type);
    take();
}

void StepBuilder::Measurement::take(const Sql& from) {
    if (readings_.empty()) return;
    std::vector<Sql> items;
    for (const Measure::Reading& reading : readings_)
        items.push_back(aliased(expressions_[items.size()], reading.column.name));
    const Sql query = sql("SELECT\n    {columns}\n{from}", {{"columns", Sql::join(items, ",\n")}, {"from", from}});
    builder_->steps_.push_back(
        {Measure{builder_->scratch_name("facts", readings_.front().fact), query, std::move(readings_)}});
}

Fact StepBuilder::execute(const Sql& statement) {
    const Fact rows = new_fact();
    if (!statement.empty()) steps_.push_back({Execute{statement, rows}});
    return rows;
}

Fact StepBuilder::write(const TableName& table, Change change) {
    if (dialect_->traits().has_transactions) return execute(statement_of(*dialect_, table, change));
    const Fact rows = new_fact();
    steps_.push_back({Write{table, std::move(change), rows}});
    return rows;
}

Staged StepBuilder::stage(std::string_view name, const Sql& query, std::optional<Fact> worthwhile,
                          std::vector<Splice> splices) {
    Staged staged{new_fact(), new_fact()};
    staged.name = scratch_name(name, staged.table);
    steps_.push_back({Stage{staged.name, query, staged.table, staged.rows, worthwhile, std::move(splices)}});
    return staged;
}

Sql StepBuilder::stage_light(std::string_view name, const Sql& query, bool is_light) {
    const Fact table = stage(name, query).table;
    std::get<Stage>(steps_.back().action).is_light = is_light;
    return table;
}

Sql StepBuilder::steady(const Sql& rows) {
    if (dialect_->traits().has_transactions) return rows;
    return stage("rows", select_all(rows)).table;
}

Fact StepBuilder::extract(Extract extract) {
    const Fact rows = extract.rows = new_fact();
    steps_.push_back({std::move(extract)});
    return rows;
}

void StepBuilder::define(Fact fact, const Sql& text) {
    steps_.push_back({Define{fact, text}});
}

Fact StepBuilder::measure(std::string_view name, const Type& type, const Sql& expression, const Sql& from) {
    Measurement measurement(*this);
    const Fact fact = measurement.add(name, type, expression);
    measurement.take(from);
    return fact;
}

Fact StepBuilder::count(std::string_view name, const Sql& expression, const Sql& from) {
    Measurement measurement(*this);
    const Fact fact = measurement.count(name, expression);
    measurement.take(from);
    return fact;
}

Sql StepBuilder::first_five(const Sql& value, const Sql& from) const {
    return sql(R"(
        SELECT DISTINCT coalesce({value}, 'NULL') AS offender
        {from}
        ORDER BY 1
        LIMIT 5)",
               {{"value", dialect_->cast(value, Type::text())}, {"from", from}});
}

void StepBuilder::refuse(const Sql& offender, const Sql& from, std::string cause, std::string fix) {
    steps_.push_back({Refuse{first_five(offender, from), std::move(cause), std::move(fix)}});
}

void StepBuilder::report(const Sql& key, const Sql& from) {
    steps_.push_back({Report{first_five(key, from)}});
}

void StepBuilder::tally(std::int64_t RowCounts::*counter, Fact rows) {
    steps_.push_back({Tally{counter, rows}});
    tallied_.push_back(rows);
}

void StepBuilder::note(Fact fact, std::string text) {
    steps_.push_back({Note{fact, std::move(text)}});
}

void StepBuilder::branch(Fact needed, const Body& general, const Body& shortcut, Asking asking) {
    if (!fills_branches_) return;
    Branch choice{needed, collect(general), collect(shortcut), asking == Asking::Pays};
    steps_.push_back({std::move(choice)});
}

Sql StepBuilder::wrote_rows() const {
    return any_of(each(tallied_, any));
}

Steps StepBuilder::take() {
    return std::exchange(steps_, {});
}

Steps StepBuilder::collect(const Body& body) {
    Steps outer = take();
    if (body) body();
    return std::exchange(steps_, std::move(outer));
}

Sql subquery(const Sql& query) {
    return sql("(\n    {query}\n)", {{"query", query}});
}

Sql select_all(const Sql& relation) {
    return sql("SELECT * FROM {rows} AS r", {{"rows", relation}});
}

Sql any(Fact count) {
    return sql("coalesce({count}, 0) > 0", {{"count", count}});
}

}  // namespace tidemark
