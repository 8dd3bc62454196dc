#pragma once

#include <memory>
#include <mutex>

#include "plan/load_plan.h"
#include "run/held_ledger.h"
#include "run/held_logs.h"
#include "run/step_runner.h"

namespace tidemark {

// What the loads of one run share on an engine without transactions.
struct Drafting {
    Drafting(const Dialect& dialect, const LedgerTables& tables, const LedgerState& state)
        : ledger(dialect, tables, state) {}

    HeldLedger ledger;
    HeldLogs logs;
    std::mutex ledger_writes;  // Two statements that change one table at once would conflict.
    std::mutex scratch_making;
    bool has_scratch_schema = false;
};

// A runner for such an engine, whose statements are also slow. Writes go to a draft. Facts and refusals wait until
// one of them is needed, and are then all asked for in one statement.
std::unique_ptr<StepRunner> draft_runner(const Workbench& bench, const LoadPlan& plan);

}  // namespace tidemark
