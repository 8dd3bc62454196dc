#include "run/draft_runner.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/cancellation.h"
#include "plan/columns.h"
#include "plan/step_builder.h"
#include "run/questions.h"

namespace tidemark {
namespace {

// The one insert that fills a new table, whose statement will count its rows at no cost.
const Write* sole_filling(const TableDraft& table) {
    const std::vector<Write>& writes = table.writes();
    const auto* reshape = writes.size() == 2 ? std::get_if<write::Reshape>(&writes.front().change) : nullptr;
    const bool fills =
        reshape != nullptr && reshape->rows.empty() && std::holds_alternative<write::Insert>(writes.back().change);
    return fills ? &writes.back() : nullptr;
}

class DraftRunner final : public StepRunner {
public:
    DraftRunner(const Workbench& bench, const LoadPlan& plan)
        : StepRunner(bench),
          shared_(*bench.drafting),
          draft_(bench.dialect, plan.tables, bench.ledger, plan.scratch_prefix),
          waiting_log_(plan.changes_objects ? std::nullopt : plan.log_of_keys) {
        shared_.ledger.lend(draft_, bench.node);
        shared_.logs.lend(draft_, bench.inputs);
        facts().set(occasion::others_nodes, shared_.ledger.rows_of(bench.ledger.nodes, bench.inputs));
        facts().set(occasion::others_marks, shared_.ledger.rows_of(bench.ledger.marks, bench.inputs));
    }

    void begin(const std::vector<Sql>& /*pinned*/) override {}

    void end(bool keeps) override {
        for (const TableDraft& table : draft_.tables()) {
            const Write* filling = keeps ? sole_filling(table) : nullptr;
            if (filling == nullptr) continue;
            forget_question_of(filling->rows);
            counted_.erase(filling->rows.slot);
        }
        if (!std::all_of(questions_.begin(), questions_.end(), std::mem_fn(&Question::is_formula))) ask();
        throw_if_cancelled();
        if (!keeps) return;
        draft_.drop_writes_if(
            [&](const Write& write) { return counted_.contains(write.rows.slot) && !value_of(write.rows); });
        const std::optional<TableDraft> log = waiting_log_ ? draft_.take_out(*waiting_log_) : std::nullopt;
        write_tables();
        if (log) shared_.logs.hold(bench().node, *log, facts());
        shared_.ledger.take_back(draft_, facts(), bench().node);
    }

    void give_up() override {
        if (may_have_written_) bench().connection.abandon_locks();
    }

private:
    using StepRunner::take;

    void take(const Execute& step) override { draft_.defer(step.statement); }

    void take(const Write& step) override {
        Write write = draft_.seen(step);
        TableDraft& table = draft_.to_write(step.table);
        if (table.turn() != Turn::Ledger) {
            for (const Sql* part : parts_of(write.change)) ask_for(*part);
            if (const Sql count = table.count(write.change); !count.empty()) {
                add({count, {{step.rows, {{"written"}, Type::integer()}, true}}});
                counted_.insert(step.rows.slot);
            }
        }
        table.add(write);
    }

    // Every stage is kept that is not light, since two statements may see different rows of one source.
    void take(const Stage& step) override {
        Stage stage = step;
        stage.query = draft_.seen(step.query);
        stage.worthwhile.reset();
        if (step.is_light) {
            facts().set(step.table, subquery(stage.query));
            return;
        }
        ask_for(stage.query);
        for (const Splice& splice : step.splices) ask_value_of(splice.text);
        make_scratch_schema();
        StepRunner::take(stage);
    }

    void take(const Extract& step) override {
        ask();
        StepRunner::take(step);
    }

    void take(const Define& step) override { facts().set(step.fact, draft_.seen(step.text)); }

    void take(const Measure& step) override {
        const Question question{draft_.seen(step.query), step.readings};
        if (!question.is_formula()) ask_for(question.query);
        add(question);
    }

    void take(const Refuse& step) override { add({draft_.seen(offenders_of(step)), {}, step}); }

    void take(const Report& step) override { StepRunner::take(Report{draft_.seen(step.keys)}); }

    void take(const Branch& step) override {
        const Fact needed = facts().origin(step.needed);
        if (is_open(needed) && !step.is_worth_asking) {
            forget_question_of(needed);
            guessed_.insert(needed.slot);
        }
        if (step.is_worth_asking) ask_value_of(needed);
        guessed_.contains(needed.slot) ? run(step.general) : StepRunner::take(step);
    }

    // Until it is answered, a fact stands for its formula or else a subquery.
    void add(const Question& question) {
        for (const Measure::Reading& reading : question.readings) {
            facts().set(reading.fact, question.is_formula() ? reading.formula
                                                            : sql("(SELECT {column} FROM {query} AS q)",
                                                                  {{"column", reading.column.name},
                                                                   {"query", subquery(question.query)}}));
        }
        questions_.push_back(question);
    }

    [[nodiscard]] bool is_open(Fact fact) const {
        return std::any_of(questions_.begin(), questions_.end(),
                           [&](const Question& question) { return question.answers(fact); });
    }

    void forget_question_of(Fact fact) {
        std::erase_if(questions_, [&](const Question& question) {
            return question.readings.size() == 1 && question.answers(fact);
        });
    }

    void ask_value_of(Fact fact) {
        if (is_open(facts().origin(fact))) ask();
    }

    // A literal lets the engine skip files, and spares it a query that it would otherwise run again.
    void ask_for(const Sql& text) {
        bool is_needed = false;
        static_cast<void>(facts().fill(text, [&](Fact fact) {
            const auto is_worth_it = [&](const Question& question) {
                return question.answers(fact) && !question.is_formula() && !guessed_.contains(fact.slot);
            };
            is_needed = is_needed || std::any_of(questions_.begin(), questions_.end(), is_worth_it);
        }));
        if (is_needed) ask();
    }

    void ask() {
        while (!questions_.empty()) {
            const auto last = questions_.begin() + fitting_one_query(questions_);
            const std::vector<Question> some(questions_.begin(), last);
            questions_.erase(questions_.begin(), last);
            const Rows result = bench().connection.query(together(some, facts()));
            std::size_t column = 0;
            const auto next = [&] { return result.rows.empty() ? Value() : result.rows.front().at(column++); };
            for (const Question& question : some) {
                if (question.refusal) refuse_if(*question.refusal, next());
                for (const Measure::Reading& reading : question.readings) {
                    set_reading(reading, next());
                    guessed_.erase(reading.fact.slot);
                }
            }
        }
    }

    void make_scratch_schema() {
        const std::lock_guard lock(shared_.scratch_making);
        if (!shared_.has_scratch_schema) bench().connection.execute(bench().dialect.create_scratch_schema());
        shared_.has_scratch_schema = true;
    }

    void write_tables() {
        std::optional<Uninterrupted> finishing;
        for (const Draft::Statement& statement : draft_.statements(facts())) {
            if (statement.is_copy) make_scratch_schema();
            std::unique_lock alone(shared_.ledger_writes, std::defer_lock);
            if (statement.table == nullptr ? !statement.is_copy : statement.table->turn() == Turn::Ledger) alone.lock();
            bench().connection.confirm_locks();
            const std::int64_t rows = write(statement);
            if (statement.table == nullptr) continue;
            if (const Write* filling = sole_filling(*statement.table)) set_count(filling->rows, rows);
            if (!finishing) finishing.emplace();
        }
    }

    // A statement that is refused for a value has written nothing. One that is lost or stopped may have.
    std::int64_t write(const Draft::Statement& statement) {
        const bool had_written = std::exchange(may_have_written_, may_have_written_ || statement.table != nullptr);
        try {
            return bench().connection.execute(statement.text);
        } catch (const DatabaseError& error) {
            if (error.is_about_a_value()) may_have_written_ = had_written;
            throw;
        }
    }

    Drafting& shared_;
    Draft draft_;
    std::optional<TableName> waiting_log_;
    std::vector<Question> questions_;
    std::set<int> counted_;  // The facts of writes that are left out if they have no rows.
    std::set<int> guessed_;  // Facts that were not worth asking for, and may stay subqueries.
    bool may_have_written_ = false;
};

}  // namespace

std::unique_ptr<StepRunner> draft_runner(const Workbench& bench, const LoadPlan& plan) {
    return std::make_unique<DraftRunner>(bench, plan);
}

}  // namespace tidemark
