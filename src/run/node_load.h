#pragma once

#include <optional>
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
    std::vector<std::string> keys{};  // Some of those written, if the request lists them.
    bool is_deployed = false;         // Whether this run made or found all its objects.
    bool changes_objects = false;
    bool is_unknown = false;           // A trial skipped it, though a run would not.
    std::optional<NodeState> state{};  // If the load came to know it.

    [[nodiscard]] bool succeeded() const { return outcome == Outcome::Loaded || outcome == Outcome::Unchanged; }
};

enum class Work {
    Deploy,
    Load,
    Rehearse,  // A load that is rolled back.
};

std::string_view name_of(Outcome outcome);
// With its problems and notes.
std::string full_reason(const NodeResult& result);

// Carries out a plan, all or nothing. It reports a failure in the result, and leaves no transaction open.
// Only SourceLost is thrown, since trying again needs a new plan.
NodeResult carry_out(const LoadPlan& plan, Work work, const Workbench& bench);

}  // namespace tidemark
