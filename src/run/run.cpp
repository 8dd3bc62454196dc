#include "run/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "base/cancellation.h"
#include "base/standard_error.h"
#include "plan/changes/change_log.h"
#include "run/draft_runner.h"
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
          sessions_(open_sessions()),
          results_(workspace.graph.nodes.size()) {}

    std::vector<NodeResult> go() {
        Connection& first = sessions_.of(0);
        show_locking(true);
        LockedWarehouse locked = lock_warehouse(first, workspace_, *dialect_, selection_, options_.patience,
                                                options_.work != Work::Rehearse, [this] { show_locking(false); });
        inventory_ = std::move(locked.inventory);
        ledger_ = std::move(locked.ledger);
        clocks_ = read_clocks(first, *dialect_, options_.as_of);
        request_.run_time = clocks_.run_time;
        survey_.emplace(workspace_, *dialect_, ledger_);
        if (!dialect_->traits().has_transactions) drafting_.emplace(*dialect_, tables_, ledger_);

        schedule(workspace_.graph, selection_.included, sessions_.count(),
                 [this](std::size_t node, std::size_t worker) { visit(node, worker); });
        if (drafting_) end_drafting(first);
        if (options_.work == Work::Load && !options_.is_trial) log_results(first);
        return std::move(results_);
    }

private:
    [[nodiscard]] bool is_one_transaction() const { return options_.is_trial && dialect_->traits().has_transactions; }

    void show_locking(bool is_locking) const {
        if (options_.activity != nullptr) options_.activity->set_locking(is_locking);
    }

    [[nodiscard]] Sessions open_sessions() const {
        const ConnectionSettings& settings = workspace_.project.warehouse;
        const OpenOptions opening{.patience = options_.patience,
                                  .session_name = fmt::format("tidemark run {}", getpid())};
        // To open DuckDB's file is to lock it.
        show_locking(std::holds_alternative<DuckDbSettings>(settings.database));
        if (is_one_transaction()) return Sessions::for_trial(settings, opening, *dialect_);
        return {settings, opening, selection_, options_.jobs};
    }

    // Those whose changes some dependant has yet to read.
    [[nodiscard]] std::set<std::string> awaited_nodes() const {
        const Graph& graph = workspace_.graph;
        std::set<std::string> awaited;
        for (const Node& node : graph.nodes) {
            for (const Node* reader : partial_readers(graph, node)) {
                if (!results_[static_cast<std::size_t>(reader - graph.nodes.data())].succeeded())
                    awaited.insert(node_id(node, workspace_.project));
            }
        }
        return awaited;
    }

    void end_drafting(Connection& connection) {
        const Uninterrupted finishing;
        try {
            drafting_->logs.write(connection, awaited_nodes(), drafting_->ledger);
            drafting_->ledger.write(connection);
        } catch (const Failure& failure) {
            connection.abandon_locks();
            throw Failure(
                fmt::format("the loads could not be recorded, so the next run repeats them: {}", failure.what()));
        }
        if (drafting_->has_scratch_schema) connection.execute(dialect_->drop_scratch_schema());
    }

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
            write_run_log(connection, *dialect_, tables_, records);
        } catch (const DatabaseError& error) {
            print_to_stderr(fmt::format("warning: `status` will not show this run: {}", error.what()));
        }
    }

    void visit(std::size_t at, std::size_t worker) {
        if (const auto settled = options_.settled.find(at); settled != options_.settled.end()) {
            results_[at] = settled->second;
            return;
        }
        if (has_failed_ && is_one_transaction()) return;
        const Node& node = workspace_.graph.nodes[at];
        const auto start = std::chrono::steady_clock::now();
        NodeResult result;
        try {
            result = node.is_hidden() ? join_entities(at, worker) : load_unless_blocked(at, worker);
        } catch (const Failure& failure) {
            result = {.outcome = Outcome::Failed, .reason = cancellation().value_or(failure.what())};
            has_failed_ = true;
        }
        result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (options_.activity != nullptr) options_.activity->end(node, result.rows.total());
        const std::lock_guard lock(reporting_);
        listener_(node, result);
        results_[at] = std::move(result);
    }

    [[nodiscard]] std::optional<NodeResult> blocked(const Node& node) const {
        for (const std::size_t input : workspace_.graph.behind(node.inputs)) {
            if (!selection_.included[input]) continue;
            const NodeResult& before = results_[input];
            const std::string& name = workspace_.graph.nodes[input].name;
            if (before.outcome == Outcome::Skipped)
                return NodeResult{.reason = before.reason, .is_unknown = before.is_unknown};
            if (before.outcome == Outcome::Failed)
                return NodeResult{.reason = fmt::format("it depends on {}, which failed", name)};
            // A draft is gone by the time that the next node would read it.
            if (options_.is_trial && drafting_ && (before.rows.total() > 0 || before.changes_objects))
                return NodeResult{.reason = fmt::format("{} would change first", name), .is_unknown = true};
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
                if (is_one_transaction()) throw;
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
        const Node& node = workspace_.graph.nodes[at];
        auto* const rows_read = options_.activity == nullptr ? nullptr : &options_.activity->begin(node);
        LiveCatalog catalog(session, *dialect_, *inventory_, progress_, &*survey_);
        const Planning planning{workspace_.project, workspace_.graph, *dialect_,  ledger_,
                                request_,           catalog,          *extractor_};
        const LoadPlan plan = plan_load(node, planning, options_.discard_history && selection_.named[at]);

        Workbench bench{session,
                        *dialect_,
                        clocks_,
                        *extractor_,
                        tables_,
                        rows_read,
                        drafting_ ? &*drafting_ : nullptr,
                        node_id(node, workspace_.project)};
        if (drafting_) {
            for (const std::size_t input : workspace_.graph.behind(node.inputs))
                bench.inputs.push_back(node_id(workspace_.graph.nodes[input], workspace_.project));
        }
        // Two nodes that both take down a view which reads them would wait for each other.
        std::unique_lock alone(restructuring_, std::defer_lock);
        if (plan.suspends_views) alone.lock();
        NodeResult result = carry_out(plan, work, bench);
        if (!result.succeeded()) has_failed_ = true;
        for (const PublishedObject& object : plan.published) {
            if (plan.changes_objects) survey_->forget(object.name);
        }
        if (work != Work::Rehearse && result.succeeded()) tell_dependants(node, plan, result, bench);
        return result;
    }

    void tell_dependants(const Node& node, const LoadPlan& plan, const NodeResult& result, const Workbench& bench) {
        const Uninterrupted already_committed;
        const auto cares = [&](std::size_t at) {
            return !workspace_.graph.nodes[at].is_hidden() || !workspace_.graph.nodes[at].dependants.empty();
        };
        const bool has_changed = plan.changes_objects || result.rows.total() > 0;
        if (plan.is_skipped) {
            progress_.loaded(bench.node, ledger_.of(bench.node).state);
        } else if ((has_changed || node.is_written_outside()) &&
                   std::any_of(node.dependants.begin(), node.dependants.end(), cares)) {
            const Sql nodes = drafting_ ? drafting_->ledger.rows_of(tables_.nodes, {bench.node}) : tables_.nodes;
            progress_.loaded(bench.node,
                             result.state ? *result.state : read_node_state(bench.connection, nodes, bench.node));
        }
        if (!drafting_) return;
        const std::lock_guard alone(drafting_->ledger_writes);
        drafting_->ledger.write_if_due(bench.connection);
    }

    const Workspace& workspace_;
    const Selection& selection_;
    const RunOptions& options_;
    const NodeListener& listener_;
    LoadRequest request_ = options_.request;
    const LedgerTables tables_ = workspace_.ledger_tables();
    std::unique_ptr<Dialect> dialect_;
    Sessions sessions_;
    std::unique_ptr<Extractor> extractor_ = workspace_.extractor(selection_);
    std::vector<NodeResult> results_;
    Clocks clocks_;
    std::optional<Inventory> inventory_;
    LedgerState ledger_;
    Progress progress_{ledger_};
    std::optional<TableSurvey> survey_;
    std::optional<Drafting> drafting_;
    std::atomic<bool> has_failed_ = false;
    std::mutex reporting_;
    std::mutex restructuring_;
};

}  // namespace

std::vector<NodeResult> run_nodes(const Workspace& workspace, const Selection& selection, const RunOptions& options,
                                  const NodeListener& listener) {
    return Run(workspace, selection, options, listener).go();
}

}  // namespace tidemark
