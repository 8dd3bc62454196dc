#include "run/step_runner.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "base/cancellation.h"
#include "base/text.h"
#include "plan/step_builder.h"

namespace tidemark {

StepRunner::StepRunner(const Workbench& bench) : bench_(bench) {
    const Clocks& clocks = bench.clocks;
    set_value(occasion::run_time, format_timestamp(clocks.run_time), Type::timestamp());
    set_value(occasion::clock, format_timestamp(clocks.clock), Type::timestamp());
    set_value(occasion::safe_clock, format_timestamp(clocks.safe_clock), Type::timestamp());
    set_value(occasion::doubt, clocks.doubt, Type::text());
    facts_.set(occasion::others_nodes, bench.ledger.nodes);
    facts_.set(occasion::others_marks, bench.ledger.marks);
}

void StepRunner::begin(const std::vector<Sql>& pinned) {
    in_transaction_ = true;
    run(bench_.dialect.begin_load(pinned));
}

void StepRunner::run(const Steps& steps) {
    for (const Step& step : steps) std::visit([this](const auto& action) { this->take(action); }, step.action);
}

void StepRunner::run(const std::vector<Sql>& statements) {
    for (const Sql& statement : statements) {
        if (!statement.empty()) bench_.connection.execute(facts_.fill(statement));
    }
}

void StepRunner::end(bool keeps) {
    run(bench_.dialect.drop_scratch(scratch_));
    if (keeps) bench_.connection.confirm_locks();
    throw_if_cancelled();
    // A COMMIT that is stopped may still have happened.
    const Uninterrupted ending;
    run({keeps ? sql("COMMIT") : sql("ROLLBACK")});
    in_transaction_ = false;
}

void StepRunner::give_up() {
    if (std::exchange(in_transaction_, false)) run({sql("ROLLBACK")});
}

RowCounts StepRunner::counts() const {
    RowCounts counts;
    for (const Tally& tally : tallies_) counts.*tally.counter += std::stoll(value_of(tally.rows).value_or("0"));
    return counts;
}

std::vector<std::string> StepRunner::notes() const {
    std::vector<std::string> texts = extraction_notes_;
    for (const Note& note : notes_) {
        if (const Value value = value_of(note.fact)) texts.push_back(replace_all(note.text, "{}", *value));
    }
    return texts;
}

Value StepRunner::value_of(Fact fact) const {
    const auto found = values_.find(facts_.origin(fact).slot);
    return found == values_.end() ? Value() : found->second;
}

void StepRunner::set_value(Fact fact, const Value& value, const Type& type) {
    facts_.set(fact, bench_.dialect.typed_literal(value, type));
    const bool is_false = type.kind == Type::Kind::Boolean && value && value->starts_with('f');
    if (value && !is_false) values_[fact.slot] = *value;
}

void StepRunner::set_count(Fact fact, std::int64_t count) {
    set_value(fact, std::to_string(count), Type::integer());
    if (count == 0) values_.erase(fact.slot);
}

void StepRunner::set_reading(const Measure::Reading& reading, const Value& value) {
    if (reading.is_count && value) {
        set_count(reading.fact, std::stoll(*value));
    } else {
        set_value(reading.fact, value, reading.column.type);
    }
}

Sql StepRunner::offenders_of(const Refuse& refusal) const {
    return sql("SELECT {list} AS offenders\nFROM {offenders} AS o",
               {{"list", bench_.dialect.comma_list(sql("substr(offender, 1, 200)"))},
                {"offenders", subquery(refusal.offenders)}});
}

void StepRunner::refuse_if(const Refuse& refusal, const Value& offenders) {
    if (offenders) throw Failure(fmt::format("{}: {}; {}", refusal.cause, *offenders, refusal.fix));
}

void StepRunner::take(const Execute& step) {
    set_count(step.rows, bench_.connection.execute(facts_.fill(step.statement)));
}

void StepRunner::take(const Write& /*step*/) {
    assert(!"with transactions, a write is planned as its statement");
}

void StepRunner::take(const Stage& step) {
    Sql query = facts_.fill(step.query);
    for (const Splice& splice : step.splices)
        query = Sql::verbatim(replace_all(query.text(), splice.placeholder, value_of(splice.text).value()));
    if (step.worthwhile && !value_of(*step.worthwhile)) {
        facts_.set(step.table, sql("({query})", {{"query", query}}));
        set_count(step.rows, 1);
        return;
    }
    const Dialect& dialect = bench_.dialect;
    const std::int64_t rows = bench_.connection.execute(dialect.create_scratch(step.name, query));
    scratch_.push_back(step.name);
    if (rows > 0) run({dialect.analyze(step.name, {})});
    facts_.set(step.table, dialect.scratch_table(step.name));
    set_count(step.rows, rows);
}

void StepRunner::take(const Extract& step) {
    const auto given = [&](const std::optional<Fact>& fact) { return fact ? value_of(*fact) : Value(); };
    RowFilter filter{step.cursor,       given(step.from),
                     given(step.until), step.takes_null_cursors,
                     step.key,          std::stoll(given(step.range_width).value_or("1"))};
    if (step.ranges) {
        const Sql listing = sql("SELECT _tm_range FROM {ranges} AS r ORDER BY 1", {{"ranges", *step.ranges}});
        for (const Row& row : bench_.connection.query(facts_.fill(listing)).rows)
            filter.ranges.push_back(std::stoll(*row[0]));
    }
    const TableName into = step.into.schema.name.empty() ? bench_.dialect.scratch_table(step.into.table) : step.into;
    const Destination destination{bench_.connection, into, step.columns,
                                  step.what == Extract::What::Digests ? nullptr : bench_.rows_read};
    Extractor& extractor = bench_.extractor;
    const Copied copied = step.what == Extract::What::Rows ? extractor.copy_rows(*step.table, filter, destination)
                          : step.what == Extract::What::Digests
                              ? extractor.copy_digests(*step.table, filter, destination)
                              : extractor.copy_files(*step.table, step.file_query, destination);
    set_count(step.rows, copied.rows);
    extraction_notes_.insert(extraction_notes_.end(), copied.notes.begin(), copied.notes.end());
}

void StepRunner::take(const Define& step) {
    facts_.set(step.fact, step.text);
}

void StepRunner::take(const Measure& step) {
    const Rows result = bench_.connection.query(facts_.fill(step.query));
    for (std::size_t at = 0; at < step.readings.size(); ++at)
        set_reading(step.readings[at], result.rows.empty() ? Value() : result.rows.front()[at]);
}

void StepRunner::take(const Refuse& step) {
    refuse_if(step, bench_.connection.query(facts_.fill(offenders_of(step))).rows.at(0).at(0));
}

void StepRunner::take(const Report& step) {
    for (const Row& row : bench_.connection.query(facts_.fill(step.keys)).rows) keys_.insert(*row.front());
}

void StepRunner::take(const Branch& step) {
    run(value_of(step.needed) ? step.general : step.shortcut);
}

}  // namespace tidemark
