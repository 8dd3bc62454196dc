#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "extract/extractor.h"
#include "plan/steps.h"
#include "run/clocks.h"
#include "sql/dialect.h"

namespace tidemark {

// What one worker runs steps with.
struct Workbench {
    Connection& connection;
    const Dialect& dialect;
    const Clocks& clocks;
    Extractor& extractor;
};

// Carries out one plan's steps, with every fact as a literal. A refusal is thrown as a Failure.
class StepRunner {
public:
    explicit StepRunner(const Workbench& bench);

    void run(const Steps& steps);
    void run(const std::vector<Sql>& statements);
    void drop_scratch();

    [[nodiscard]] const RowCounts& counts() const { return counts_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    [[nodiscard]] std::vector<std::string> keys() const { return {keys_.begin(), keys_.end()}; }

    void operator()(const Execute& step);
    void operator()(const Stage& step);
    void operator()(const Extract& step);
    void operator()(const Define& step);
    void operator()(const Measure& step);
    void operator()(const Refuse& step);
    void operator()(const Report& step);
    void operator()(const Tally& step);
    void operator()(const Note& step);
    void operator()(const Branch& step);

private:
    void set_value(Fact fact, const Value& value, const Type& type);
    void set_count(Fact fact, std::int64_t count);
    [[nodiscard]] bool is_set(Fact fact) const;

    Connection* connection_;
    const Dialect* dialect_;
    Extractor* extractor_;
    Facts facts_;
    std::map<int, std::string> values_;  // Of the facts that are set.
    std::vector<Identifier> scratch_;
    RowCounts counts_;
    std::set<std::string> keys_;
    std::vector<std::string> notes_;
};

}  // namespace tidemark
