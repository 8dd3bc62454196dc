#include "run/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "base/cancellation.h"
#include "base/process.h"
#include "run/ledger_store.h"
#include "run/live_catalog.h"
#include "run/locked_warehouse.h"
#include "run/run_log.h"
#include "run/scheduler.h"
#include "run/sessions.h"

namespace tidemark {
namespace {

class Run {
public:
    Run(const Workspace& workspace, const Selection& selection, const RunOptions& options, const NodeListener& listener)
        : workspace_(workspace),
          selection_(selection),
          options_(options),
          listener_(listener),
          dialect_(workspace.dialect(Runner::Tidemark)),
          sessions_(workspace.project.warehouse,
                    {.patience = options.patience, .session_name = fmt::format("tidemark run {}", getpid())}, selection,
                    options.jobs),
          results_(workspace.graph.nodes.size()) {}

    std::vector<NodeResult> go() {
        Connection& first = sessions_.of(0);
        LockedWarehouse locked = lock_warehouse(first, workspace_, *dialect_, selection_, options_.patience,
                                                options_.work != Work::Rehearse);
        inventory_ = std::move(locked.inventory);
        ledger_ = std::move(locked.ledger);
        clocks_ = read_clocks(first, *dialect_, options_.as_of);

        schedule(workspace_.graph, selection_.included, sessions_.count(),
                 [this](std::size_t node, std::size_t worker) { visit(node, worker); });
        if (options_.work == Work::Load) log_results(first);
        return std::move(results_);
    }

private:
    // The loads stand without it, so a log that cannot be written fails none of them.
    void log_results(Connection& connection) {
        const Uninterrupted finishing;
        std::vector<RunRecord> records;
        for (std::size_t at = 0; at < results_.size(); ++at) {
            const Node& node = workspace_.graph.nodes[at];
            const NodeResult& result = results_[at];
            if (!selection_.included[at] || node.is_hidden()) continue;
            records.push_back({node_id(node, workspace_.project), clocks_.clock, std::string(name_of(result.outcome)),
                               result.rows, result.seconds, full_reason(result)});
        }
        try {
            write_run_log(connection, *dialect_, LedgerTables({workspace_.project.warehouse.metadata_schema}), records);
        } catch (const DatabaseError& error) {
            print_to_stderr(fmt::format("warning: `status` will not show this run: {}", error.what()));
        }
    }

    void visit(std::size_t at, std::size_t worker) {
        const Node& node = workspace_.graph.nodes[at];
        const auto start = std::chrono::steady_clock::now();
        NodeResult result;
        try {
            result = node.is_hidden() ? join_entities(at, worker) : load_unless_blocked(at, worker);
        } catch (const Failure& failure) {
            result = {.outcome = Outcome::Failed, .reason = cancellation().value_or(failure.what())};
        }
        result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        const std::lock_guard lock(reporting_);
        listener_(node, result);
        results_[at] = std::move(result);
    }

    [[nodiscard]] std::optional<NodeResult> blocked(const Node& node) const {
        for (const std::size_t input : workspace_.graph.behind(node.inputs)) {
            if (!selection_.included[input] || results_[input].succeeded()) continue;
            if (results_[input].outcome == Outcome::Skipped) return NodeResult{.reason = results_[input].reason};
            return NodeResult{.reason =
                                  fmt::format("it depends on {}, which failed", workspace_.graph.nodes[input].name)};
        }
        return {};
    }

    NodeResult load_unless_blocked(std::size_t at, std::size_t worker) {
        if (const auto reason = cancellation()) return {.reason = *reason};
        if (auto skipped = blocked(workspace_.graph.nodes[at])) return *skipped;
        constexpr int attempts = 4;
        std::chrono::milliseconds pause{250};
        for (int attempt = 1;; ++attempt, pause *= 2) {
            try {
                return load(at, worker, options_.work);
            } catch (const SourceLost& lost) {
                throw_if_cancelled();
                if (attempt == attempts) throw Failure(fmt::format("{} (tried {} times)", lost.what(), attempts));
            }
            std::this_thread::sleep_for(pause);
        }
    }

    // The joined view is made once all its entities have their views, even if a load of one was refused.
    NodeResult join_entities(std::size_t at, std::size_t worker) {
        const Node& node = workspace_.graph.nodes[at];
        const std::optional<NodeResult> skipped = blocked(node);
        if (options_.work == Work::Rehearse) return skipped.value_or(NodeResult{.outcome = Outcome::Unchanged});
        bool changed = false;
        for (const std::size_t input : node.inputs) {
            const bool as_deployed = !selection_.included[input] &&
                                     ledger_.of(node_id(workspace_.graph.nodes[input], workspace_.project)).registered;
            if (!results_[input].is_deployed && !as_deployed)
                return skipped.value_or(NodeResult{.outcome = Outcome::Unchanged});
            changed = changed || results_[input].rows.total() > 0;
        }
        NodeResult result = load(at, worker, changed ? Work::Load : Work::Deploy);
        // An entity that this run leaves out may lag behind the model, and will bring the view along when it runs.
        const auto is_left_out = [&](std::size_t input) { return !selection_.included[input]; };
        if (!result.succeeded() && std::any_of(node.inputs.begin(), node.inputs.end(), is_left_out))
            result = {.outcome = Outcome::Unchanged};
        return skipped.value_or(result);
    }

    NodeResult load(std::size_t at, std::size_t worker, Work work) {
        Connection& session = sessions_.of(worker);
        LiveCatalog catalog(session, *dialect_, *inventory_, progress_);
        const Planning planning{workspace_.project, workspace_.graph, *dialect_,  ledger_,
                                options_.request,   catalog,          *extractor_};
        const LoadPlan plan =
            plan_load(workspace_.graph.nodes[at], planning, options_.discard_history && selection_.named[at]);
        // Two nodes that both take down a view which reads them would wait for each other.
        std::unique_lock alone(restructuring_, std::defer_lock);
        if (plan.suspends_views) alone.lock();
        NodeResult result = carry_out(plan, work, {session, *dialect_, clocks_, *extractor_});
        const Node& node = workspace_.graph.nodes[at];
        if (work != Work::Rehearse && !node.dependants.empty() && result.succeeded() &&
            (plan.changes_objects || result.rows.total() > 0 || node.is_written_outside())) {
            const Uninterrupted already_committed;
            const std::string id = node_id(node, workspace_.project);
            progress_.loaded(
                id, read_node_state(session, LedgerTables({workspace_.project.warehouse.metadata_schema}), id));
        }
        return result;
    }

    const Workspace& workspace_;
    const Selection& selection_;
    const RunOptions& options_;
    const NodeListener& listener_;
    std::unique_ptr<Dialect> dialect_;
    Sessions sessions_;
    std::unique_ptr<Extractor> extractor_ = workspace_.extractor(selection_);
    std::vector<NodeResult> results_;
    Clocks clocks_;
    std::optional<Inventory> inventory_;
    LedgerState ledger_;
    Progress progress_{ledger_};
    std::mutex reporting_;
    std::mutex restructuring_;
};

}  // namespace

std::vector<NodeResult> run_nodes(const Workspace& workspace, const Selection& selection, const RunOptions& options,
                                  const NodeListener& listener) {
    return Run(workspace, selection, options, listener).go();
}

}  // namespace tidemark
