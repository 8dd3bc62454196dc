#include "plan/load_plan.h"

#include <utility>

#include "base/errors.h"
#include "base/text.h"
#include "plan/changes/situation.h"
#include "plan/entity/batch_history.h"
#include "plan/entity/entity_load.h"
#include "plan/entity/joined_view.h"
#include "plan/landing/extracted_load.h"
#include "plan/model/model_load.h"
#include "plan/node_planner.h"
#include "plan/objects/renames.h"

namespace tidemark {
namespace {

// The new values of `version` and `changes_since` in the node's row.
std::pair<Sql, Sql> next_state(NodePlanner& planner) {
    const NodeState& state = planner.record.state;
    const bool is_known = planner.may_trust_ledger();
    const Sql stored = is_known ? Sql::number(state.version) : sql("version");
    const Sql since =
        planner.changes.finish(stored, is_known ? Sql::number(state.changes_since) : sql("changes_since"));
    const Sql version = sql("{stored} + CASE WHEN {changed} THEN 1 ELSE 0 END",
                            {{"stored", stored}, {"changed", planner.changes.any_change()}});
    if (is_known) {
        StepBuilder::Measurement next(planner.steps);
        planner.plan.state = {next.add("version", Type::integer(), version),
                              next.add("changes_since", Type::integer(), since)};
        next.derive();
    }
    return {version, since};
}

// Writing the node's row also makes a second writer that slipped past the lock fail instead of double the rows.
void record_load(NodePlanner& planner, std::optional<std::int64_t> situation) {
    const LoadRequest& request = planner.planning.request;
    // A script does not know its inputs' versions, and a window of the command line's leaves the rest unread.
    const bool is_complete = !request.is_for_scripts && !request.has_window();
    const auto [version, changes_since] = next_state(planner);
    InputVersions inputs = planner.inputs.versions();
    if (situation) inputs[situation_entry] = *situation;
    planner.steps.write(
        planner.ledger.nodes,
        write::Update{{{{"version"}, version},
                       {{"changes_since"}, changes_since},
                       {{"definition"}, is_complete ? Sql::literal(planner.definition()) : sql("NULL")},
                       {{"inputs"}, is_complete ? Sql::literal(to_text(inputs)) : sql("NULL")},
                       {{"dated_at"},
                        sql("CASE WHEN {dated} THEN {run_time} ELSE dated_at END",
                            {{"dated", any_of(planner.run_time_uses)}, {"run_time", occasion::run_time}})},
                       {{"loaded_at"}, occasion::clock}},
                      planner.is_mine()});
}

void refuse_earlier_run_time(NodePlanner& planner) {
    planner.steps.refuse(
        sql("dated_at"),
        sql("FROM {nodes} WHERE {mine} AND dated_at > {run_time}",
            {{"nodes", planner.ledger.nodes}, {"mine", planner.is_mine()}, {"run_time", occasion::run_time}}),
        "the run time is earlier than one that already dates this history",
        "give --as-of that time or a later one, or start again with --discard-history");
}

struct PlanNode {
    NodePlanner& planner;
    void operator()(const EntityNode& entity) const { plan_entity(planner, *entity.entity); }
    void operator()(const JoinedViewNode& joined) const { plan_joined_view(planner, *joined.entity); }
    void operator()(const ExtractedNode& extracted) const { plan_extracted_table(planner, *extracted.table); }
    void operator()(const ModelNode& model) const { plan_model(planner, model); }
    void operator()(const WarehouseTableNode& declared) const { plan_warehouse_table(planner, *declared.table); }
};

void leave_alone(NodePlanner& planner) {
    planner.skip(unchanged_reason);
    if (const auto* model = std::get_if<ModelNode>(&planner.node.content)) explain_skipped(planner, *model);
    if (const auto* entity = std::get_if<EntityNode>(&planner.node.content))
        record_idle_batch(planner, *entity->entity);
    planner.plan.load = planner.steps.take();
}

void finish(NodePlanner& planner, std::optional<std::int64_t> situation) {
    LoadPlan& plan = planner.plan;
    if (!planner.node.is_hidden()) record_load(planner, situation);
    const Steps writes = planner.steps.take();
    if (planner.may_use_run_time) refuse_earlier_run_time(planner);
    plan.load = planner.steps.take();
    plan.load.insert(plan.load.end(), writes.begin(), writes.end());
    plan.is_view = planner.node.is_view();
    for (const Sql& table : planner.planning.catalog.pinnable(planner.outside_tables)) plan.pinned.push_back(table);
    planner.deployment.finish(planner.steps, plan);
}

void plan_node(NodePlanner& planner) {
    const Node& node = planner.node;
    const Planning& planning = planner.planning;
    try {
        if (awaits_rename(node, planning.project, planning.ledger)) {
            if (planning.request.is_for_scripts)
                throw Refusal("no script can rename a node", "run `tidemark deploy` first, and build again");
            planner.plan.reasons.push_back("takes over the rows of " + node.former_name());
        }
        planner.plan.scratch_prefix = planner.steps.scratch_prefix();
        const std::optional<std::int64_t> situation = situation_of(planner);
        if (situation && is_as_last_loaded(planner, *situation)) {
            leave_alone(planner);
        } else {
            std::visit(PlanNode{planner}, node.content);
        }
        if (!planner.plan.problems.has_errors() && !planner.plan.is_skipped) finish(planner, situation);
    } catch (const Refusal& refusal) {
        planner.plan.problems.error(node.span, refusal.what(), refusal.fix());
    }
}

}  // namespace

LoadPlan plan_load(const Node& node, const Planning& planning, bool discard_history) {
    NodePlanner planner(node, planning, discard_history);
    plan_node(planner);
    // A table that was declared late may have to change, which voids the marks that earlier steps relied on.
    if (!planner.relies_on_marks || !planner.deployment.has_changes()) return std::move(planner.plan);
    NodePlanner wary(node, planning, discard_history);
    wary.will_deploy = true;
    plan_node(wary);
    return std::move(wary.plan);
}

std::string node_id(const Node& node, const Project& project) {
    return schema_of(node, project) + "." + lower(node.name);
}

}  // namespace tidemark
