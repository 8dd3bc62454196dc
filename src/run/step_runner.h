#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/connection.h"
#include "extract/extractor.h"
#include "plan/ledger.h"
#include "plan/steps.h"
#include "run/clocks.h"

namespace tidemark {

struct Drafting;

// What one worker runs a node's steps with.
struct Workbench {
    Connection& connection;
    const Dialect& dialect;
    const Clocks& clocks;
    Extractor& extractor;
    LedgerTables ledger;
    std::atomic<std::int64_t>* rows_read = nullptr;  // Null unless somebody watches.
    // Only on an engine without transactions.
    Drafting* drafting = nullptr;
    std::string node{};
    std::vector<std::string> inputs{};
};

// Carries out steps in one transaction, with every fact as a literal. A refusal is thrown as a Failure.
class StepRunner {
public:
    explicit StepRunner(const Workbench& bench);
    StepRunner(const StepRunner&) = delete;
    StepRunner& operator=(const StepRunner&) = delete;
    virtual ~StepRunner() = default;

    virtual void begin(const std::vector<Sql>& pinned);
    void run(const Steps& steps);
    void run(const std::vector<Sql>& statements);
    // Keeps what the steps wrote, or else undoes it.
    virtual void end(bool keeps);
    // After a failure anywhere since `begin`.
    virtual void give_up();

    // These hold once the steps have ended.
    [[nodiscard]] Value value_of(Fact fact) const;
    [[nodiscard]] RowCounts counts() const;
    [[nodiscard]] std::vector<std::string> notes() const;
    [[nodiscard]] std::vector<std::string> keys() const { return {keys_.begin(), keys_.end()}; }

protected:
    virtual void take(const Execute& step);
    virtual void take(const Write& step);
    virtual void take(const Stage& step);
    virtual void take(const Extract& step);
    virtual void take(const Define& step);
    virtual void take(const Measure& step);
    virtual void take(const Refuse& step);
    virtual void take(const Report& step);
    void take(const Tally& step) { tallies_.push_back(step); }
    void take(const Note& step) { notes_.push_back(step); }
    virtual void take(const Branch& step);

    [[nodiscard]] const Workbench& bench() const { return bench_; }
    Facts& facts() { return facts_; }
    void set_reading(const Measure::Reading& reading, const Value& value);
    void set_count(Fact fact, std::int64_t count);
    // The query of a refusal's offenders as one text, and the failure if that is not NULL.
    [[nodiscard]] Sql offenders_of(const Refuse& refusal) const;
    static void refuse_if(const Refuse& refusal, const Value& offenders);

private:
    void set_value(Fact fact, const Value& value, const Type& type);

    const Workbench& bench_;
    Facts facts_;
    std::map<int, std::string> values_;  // Of the facts that are set.
    std::vector<Identifier> scratch_;
    std::vector<Tally> tallies_;
    std::vector<Note> notes_;
    std::vector<std::string> extraction_notes_;
    std::set<std::string> keys_;
    bool in_transaction_ = false;
};

}  // namespace tidemark
