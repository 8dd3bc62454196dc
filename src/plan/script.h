#pragma once

#include <string>
#include <vector>

#include "plan/load_plan.h"

namespace tidemark {

// Writes steps as plain SQL that the engine's own client can run. Every fact becomes a subquery, and every branch its
// general way.
class ScriptWriter {
public:
    enum class Purpose { Reading, Running };

    ScriptWriter(const Dialect& dialect, Purpose purpose)
        : dialect_(&dialect), is_one_batch_(purpose == Purpose::Running && dialect.traits().client_needs_one_batch) {}

    void comment(const std::string& text);
    void statements(const std::vector<Sql>& statements);
    void steps(const Steps& steps);
    // Sets the facts of the occasion from the engine's clock.
    void read_clocks();
    // Drops the scratch tables, and gives the script.
    std::string finish();

    void operator()(const Execute& step);
    void operator()(const Stage& step);
    void operator()(const Extract& step);
    void operator()(const Define& step);
    void operator()(const Measure& step);
    void operator()(const Refuse& step);
    void operator()(const Report& /*step*/) {}
    void operator()(const Tally& /*step*/) {}
    void operator()(const Note& /*step*/) {}
    void operator()(const Branch& step);

private:
    void create_scratch(const Identifier& name, const Sql& statement);

    const Dialect* dialect_;
    // A client ends a batch at a line that ends in a semicolon, so each is then put at the start of the next statement.
    bool is_one_batch_;
    bool owes_semicolon_ = false;
    Facts facts_;
    std::vector<Identifier> scratch_;
    std::string text_;
};

// All the statements of a plan, in the order in which they run.
std::string whole_script(const LoadPlan& plan, const Dialect& dialect);

}  // namespace tidemark
