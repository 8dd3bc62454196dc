#include "plan/writers/replace.h"

#include "plan/model/strategies.h"
#include "plan/model/tests.h"

namespace tidemark {

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Replace& /*replace*/) {
    const Target target = deploy_target(planner, input.source.columns, {Storing::Replace});
    const auto fill = [&] { insert_rows(planner, target, input.source.relation); };
    if (is_known_empty(planner, target.name)) {
        fill();
    } else {
        const Fact stored = count_stored(planner, target);
        planner.steps.branch(
            stored, [&] { replace_rows(planner, target, input.whole(planner), stored); }, fill);
    }
    run_tests(planner, {target.name, target.columns});
    planner.plan.reasons.emplace_back("is replaced if its query's rows differ");
}

}  // namespace tidemark
