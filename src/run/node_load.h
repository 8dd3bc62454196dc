#pragma once

#include <string>
#include <vector>

#include "plan/load_plan.h"
#include "run/step_runner.h"

namespace tidemark {

enum class Outcome { Loaded, Unchanged, Failed, Skipped };

struct NodeResult {
    Outcome outcome = Outcome::Skipped;
    RowCounts rows{};
    double seconds = 0;
    std::string reason{};  // Why it did what it did, or why it failed.
    std::vector<std::string> notes{};
    std::vector<Diagnostic> problems{};
    bool is_deployed = false;  // Whether this run made or found all its objects.

    [[nodiscard]] bool succeeded() const { return outcome == Outcome::Loaded || outcome == Outcome::Unchanged; }
};

enum class Work { Deploy, Load };

// Carries out a plan, all or nothing. It reports a failure in the result, and leaves no transaction open.
// Only SourceLost is thrown, since trying again needs a new plan.
NodeResult carry_out(const LoadPlan& plan, Work work, const Workbench& bench);

}  // namespace tidemark
