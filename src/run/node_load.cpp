#include "run/node_load.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/cancellation.h"
#include "base/text.h"
#include "run/draft_runner.h"

namespace tidemark {
namespace {

class Attempt {
public:
    Attempt(const LoadPlan& plan, const Workbench& bench) : plan_(plan), bench_(bench) {}

    NodeResult make(Work work) {
        NodeResult result{.outcome = Outcome::Failed, .problems = plan_.problems.sorted()};
        try {
            if (work == Work::Load) commit({&plan_.announce});
            if (!plan_.problems.has_errors()) return succeed(work, std::move(result));
        } catch (const SourceLost&) {
            roll_back();
            throw;
        } catch (const DatabaseError& error) {
            result.reason = cancellation().value_or(error.what());
            roll_back();
            if (error.is_about_a_value()) blame(result);
        } catch (const Failure& refusal) {
            result.reason = cancellation().value_or(refusal.what());
            roll_back();
        }
        if (work == Work::Load) concede(result);
        return result;
    }

private:
    NodeResult succeed(Work work, NodeResult result) {
        const StepRunner& done =
            work == Work::Deploy ? commit({&plan_.deploy, &plan_.index})
                                 : commit({&plan_.deploy, &plan_.load, &plan_.index}, plan_.pinned, work == Work::Load);
        result.rows = done.counts();
        result.notes = done.notes();
        result.keys = done.keys();
        if (const Value version = plan_.state ? done.value_of(plan_.state->version) : Value())
            result.state = {std::stoll(*version), std::stoll(done.value_of(plan_.state->changes_since).value())};
        const bool only_objects = work == Work::Deploy || plan_.is_view;
        result.outcome =
            result.rows.total() > 0 || (only_objects && plan_.changes_objects) ? Outcome::Loaded : Outcome::Unchanged;
        result.reason = join(plan_.reasons, "; ");
        result.is_deployed = true;
        result.changes_objects = plan_.changes_objects;
        return result;
    }

    const StepRunner& commit(const std::vector<const Steps*>& parts, const std::vector<Sql>& pinned = {},
                             bool keeps = true) {
        runner_ = bench_.drafting == nullptr ? std::make_unique<StepRunner>(bench_) : draft_runner(bench_, plan_);
        if (std::all_of(parts.begin(), parts.end(), [](const Steps* steps) { return steps->empty(); })) return *runner_;
        runner_->begin(pinned);
        for (const Steps* steps : parts) runner_->run(*steps);
        runner_->end(keeps);
        return *runner_;
    }

    // The first failure is the one to report, and a connection that is lost has rolled back by itself.
    template <typename Action>
    bool quietly(Action action) {
        const Uninterrupted cleaning_up;
        try {
            action();
            return true;
        } catch (const Failure&) {
            return false;
        }
    }

    void roll_back() {
        if (const auto failed = std::move(runner_)) quietly([&] { failed->give_up(); });
    }

    // An engine names the value that it could not compute, but not the column that it was meant for.
    void blame(NodeResult& result) {
        for (const Probe& probe : plan_.probes) {
            try {
                StepRunner(bench_).run({probe.query});
            } catch (const DatabaseError& own) {
                if (!own.is_about_a_value()) return;
                result.problems.push_back({Diagnostic::Severity::Error, probe.place(own.offset()),
                                           fmt::format("{}: {}", probe.cause, own.what()), probe.fix});
                result.reason.clear();
                return;
            } catch (const Failure&) {
                return;  // Cancelled.
            }
        }
    }

    void concede(NodeResult& result) {
        if (!quietly([&] { commit({&plan_.concede}); })) roll_back();
        if (!plan_.deploys_after_failure || plan_.problems.has_errors() || cancellation()) return;
        result.is_deployed = quietly([&] { commit({&plan_.deploy, &plan_.index}); });
        if (!result.is_deployed) roll_back();
    }

    const LoadPlan& plan_;
    const Workbench& bench_;
    std::unique_ptr<StepRunner> runner_;
};

}  // namespace

std::string_view name_of(Outcome outcome) {
    constexpr std::array<std::string_view, 4> names{"loaded", "unchanged", "failed", "skipped"};
    return names.at(static_cast<std::size_t>(outcome));
}

std::string full_reason(const NodeResult& result) {
    std::vector<std::string> parts;
    if (!result.reason.empty()) parts.push_back(result.reason);
    for (const Diagnostic& problem : result.problems) {
        if (problem.severity != Diagnostic::Severity::Error) continue;
        parts.push_back(problem.fix.empty() ? problem.message : problem.message + "; " + problem.fix);
    }
    parts.insert(parts.end(), result.notes.begin(), result.notes.end());
    return join(parts, "; ");
}

NodeResult carry_out(const LoadPlan& plan, Work work, const Workbench& bench) {
    return Attempt(plan, bench).make(work);
}

}  // namespace tidemark
