#include "run/step_runner.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"

namespace tidemark {

StepRunner::StepRunner(const Workbench& bench)
    : connection_(&bench.connection), dialect_(&bench.dialect), extractor_(&bench.extractor) {
    const Clocks& clocks = bench.clocks;
    set_value(occasion::run_time, format_timestamp(clocks.run_time), Type::timestamp());
    set_value(occasion::clock, format_timestamp(clocks.clock), Type::timestamp());
    set_value(occasion::safe_clock, format_timestamp(clocks.safe_clock), Type::timestamp());
    set_value(occasion::doubt, clocks.doubt, Type::text());
}

void StepRunner::run(const Steps& steps) {
    for (const Step& step : steps) std::visit(*this, step.action);
}

void StepRunner::run(const std::vector<Sql>& statements) {
    for (const Sql& statement : statements) {
        if (!statement.empty()) connection_->execute(facts_.fill(statement));
    }
}

void StepRunner::drop_scratch() {
    run(dialect_->drop_scratch(std::exchange(scratch_, {})));
}

void StepRunner::set_value(Fact fact, const Value& value, const Type& type) {
    facts_.set(fact, dialect_->cast(value ? Sql::literal(*value) : sql("NULL"), type));
    const bool is_false = type.kind == Type::Kind::Boolean && value && value->starts_with('f');
    if (value && !is_false) values_[fact.slot] = *value;
}

void StepRunner::set_count(Fact fact, std::int64_t count) {
    set_value(fact, std::to_string(count), Type::integer());
    if (count == 0) values_.erase(fact.slot);
}

bool StepRunner::is_set(Fact fact) const {
    return values_.contains(fact.slot);
}

void StepRunner::operator()(const Execute& step) {
    set_count(step.rows, connection_->execute(facts_.fill(step.statement)));
}

void StepRunner::operator()(const Stage& step) {
    Sql query = facts_.fill(step.query);
    for (const Splice& splice : step.splices) {
        query = Sql::verbatim(replace_all(query.text(), splice.placeholder, values_.at(splice.text.slot)));
    }
    if (step.worthwhile && !is_set(*step.worthwhile)) {
        facts_.set(step.table, sql("({query})", {{"query", query}}));
        set_count(step.rows, 1);
        return;
    }
    const std::int64_t rows = connection_->execute(dialect_->create_scratch(step.name, query));
    scratch_.push_back(step.name);
    if (rows > 0) run({dialect_->analyze(step.name, {})});
    facts_.set(step.table, step.name);
    set_count(step.rows, rows);
}

void StepRunner::operator()(const Extract& step) {
    const auto value_of = [&](const std::optional<Fact>& fact) {
        return fact && is_set(*fact) ? Value(values_.at(fact->slot)) : Value();
    };
    RowFilter filter{step.cursor,
                     value_of(step.from),
                     value_of(step.until),
                     step.takes_null_cursors,
                     step.key,
                     std::stoll(value_of(step.range_width).value_or("1"))};
    if (step.ranges) {
        const Sql listing = sql("SELECT _tm_range FROM {ranges} AS r ORDER BY 1", {{"ranges", *step.ranges}});
        for (const Row& row : connection_->query(facts_.fill(listing)).rows)
            filter.ranges.push_back(std::stoll(*row[0]));
    }
    const Destination destination{*connection_, step.into, step.columns};
    const Copied copied = step.what == Extract::What::Rows ? extractor_->copy_rows(*step.table, filter, destination)
                          : step.what == Extract::What::Digests
                              ? extractor_->copy_digests(*step.table, filter, destination)
                              : extractor_->copy_files(*step.table, step.file_query, destination);
    set_count(step.rows, copied.rows);
    notes_.insert(notes_.end(), copied.notes.begin(), copied.notes.end());
}

void StepRunner::operator()(const Define& step) {
    facts_.set(step.fact, step.text);
    if (const auto source = step.text.only_slot(); source && is_set({*source}))
        values_[step.fact.slot] = values_.at(*source);
}

void StepRunner::operator()(const Measure& step) {
    const Rows result = connection_->query(facts_.fill(step.query));
    for (std::size_t at = 0; at < step.readings.size(); ++at) {
        const Measure::Reading& reading = step.readings[at];
        const Value value = result.rows.empty() ? Value() : result.rows.front()[at];
        if (reading.is_count && value) {
            set_count(reading.fact, std::stoll(*value));
        } else {
            set_value(reading.fact, value, reading.column.type);
        }
    }
}

void StepRunner::operator()(const Refuse& step) {
    constexpr std::size_t longest_shown = 200;
    std::vector<std::string> offenders;
    for (const Row& row : connection_->query(facts_.fill(step.offenders)).rows)
        offenders.push_back(row.front()->substr(0, longest_shown));
    if (!offenders.empty()) throw Failure(fmt::format("{}: {}; {}", step.cause, join(offenders, ", "), step.fix));
}

void StepRunner::operator()(const Report& step) {
    for (const Row& row : connection_->query(facts_.fill(step.keys)).rows) keys_.insert(*row.front());
}

void StepRunner::operator()(const Tally& step) {
    if (is_set(step.rows)) counts_.*step.counter += std::stoll(values_.at(step.rows.slot));
}

void StepRunner::operator()(const Note& step) {
    if (is_set(step.fact)) notes_.push_back(replace_all(step.text, "{}", values_.at(step.fact.slot)));
}

void StepRunner::operator()(const Branch& step) {
    run(is_set(step.needed) ? step.general : step.shortcut);
}

}  // namespace tidemark
