#include "plan/model/strategies.h"

#include "plan/model/kept_rows.h"
#include "plan/model/tests.h"

namespace tidemark {
namespace {

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::View& /*view*/) {
    const TableName name = target_name(planner);
    forget_strategy(planner);
    planner.deployment.view({name, input.source.columns, input.query});
    run_tests(planner, {name, input.source.columns});
    planner.plan.reasons.emplace_back("is a view");
}

}  // namespace

void plan_strategy(NodePlanner& planner, const ModelInput& input, const Strategy& strategy) {
    refuse_loss_of_kept_rows(planner, input.source, strategy);
    std::visit([&](const auto& settings) { plan_writes(planner, input, settings); }, strategy);
}

}  // namespace tidemark
