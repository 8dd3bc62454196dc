#include "plan/script.h"

#include <utility>

#include "base/text.h"

namespace tidemark {
namespace {

Sql read_from(const Identifier& table, const Identifier& column) {
    return sql("(SELECT {column} FROM {table})", {{"column", column}, {"table", table}});
}

}  // namespace

void ScriptWriter::comment(const std::string& text) {
    for (const std::string& line : split(replace_all(text, "\r", "\n"), '\n')) text_ += "-- " + line + "\n";
}

void ScriptWriter::statements(const std::vector<Sql>& statements) {
    for (const Sql& statement : statements) {
        if (statement.empty()) continue;
        if (std::exchange(owes_semicolon_, is_one_batch_)) text_ += "; ";
        text_ += facts_.fill(statement).text() + (is_one_batch_ ? "\n\n" : ";\n\n");
    }
}

void ScriptWriter::steps(const Steps& steps) {
    for (const Step& step : steps) std::visit(*this, step.action);
}

void ScriptWriter::read_clocks() {
    const Identifier table{"_tm_clocks"};
    create_scratch(table, dialect_->create_scratch(table, dialect_->read_clocks()));
    facts_.set(occasion::run_time, read_from(table, {"clock"}));
    facts_.set(occasion::clock, read_from(table, {"clock"}));
    facts_.set(occasion::safe_clock, read_from(table, {"safe_clock"}));
    facts_.set(occasion::doubt, read_from(table, {"doubt"}));
}

std::string ScriptWriter::finish() {
    statements(dialect_->drop_scratch(scratch_));
    return std::string(trim(text_)) + (owes_semicolon_ ? ";\n" : "\n");
}

void ScriptWriter::create_scratch(const Identifier& name, const Sql& statement) {
    statements({statement});
    scratch_.push_back(name);
}

void ScriptWriter::operator()(const Execute& step) {
    statements({step.statement});
    facts_.set(step.rows, Sql::number(1));
}

void ScriptWriter::operator()(const Stage& step) {
    if (step.splices.empty()) {
        create_scratch(step.name, dialect_->create_scratch(step.name, step.query));
    } else {
        Sql text = Sql::literal(facts_.fill(step.query).text());
        for (const Splice& splice : step.splices) {
            text = sql("replace({text}, {placeholder}, {value})",
                       {{"text", text}, {"placeholder", Sql::literal(splice.placeholder)}, {"value", splice.text}});
        }
        create_scratch(step.name, dialect_->create_scratch_from_text(step.name, facts_.fill(text)));
    }
    statements({dialect_->analyze(step.name, {})});
    facts_.set(step.table, step.name);
    facts_.set(step.rows, sql("(SELECT count(*) FROM {table})", {{"table", step.name}}));
}

void ScriptWriter::operator()(const Extract& step) {
    const bool digests = step.what == Extract::What::Digests;
    comment(std::string(digests ? "Digests of the source's key ranges" : "Rows of the source") + " are copied into " +
            display(step.into) + ".");
}

void ScriptWriter::operator()(const Define& step) {
    facts_.set(step.fact, step.text);
}

void ScriptWriter::operator()(const Measure& step) {
    create_scratch(step.name, dialect_->create_scratch(step.name, step.query));
    for (const Measure::Reading& reading : step.readings)
        facts_.set(reading.fact, read_from(step.name, reading.column.name));
}

void ScriptWriter::operator()(const Refuse& step) {
    const Sql message = sql("{cause} || string_agg(offender, ', ' ORDER BY offender) || {fix}",
                            {{"cause", Sql::literal(step.cause + ": ")}, {"fix", Sql::literal("; " + step.fix)}});
    statements({dialect_->silently(sql(R"(
        SELECT {fail} AS refused
        FROM (
            {offenders}
        ) AS offenders
        HAVING count(*) > 0)",
                                       {{"fail", dialect_->fail(message)}, {"offenders", step.offenders}}))});
}

void ScriptWriter::operator()(const Branch& step) {
    steps(step.general);
}

std::string whole_script(const LoadPlan& plan, const Dialect& dialect) {
    ScriptWriter script(dialect, ScriptWriter::Purpose::Reading);
    script.read_clocks();
    script.steps(plan.announce);
    script.statements(dialect.begin_load(plan.pinned));
    for (const Steps* steps : {&plan.deploy, &plan.load, &plan.index}) script.steps(*steps);
    script.statements({sql("COMMIT")});
    return script.finish();
}

}  // namespace tidemark
