#include "plan/columns.h"
#include "plan/model/strategies.h"
#include "plan/model/tests.h"

namespace tidemark {
namespace {

Sql summary(const Sql& aggregate, const Sql& rows) {
    return sql("(SELECT {aggregate} FROM {rows} AS r)", {{"aggregate", aggregate}, {"rows", rows}});
}

// A result that is the same as before is left alone, so that nothing which reads it has work to do.
void replace_if_different(NodePlanner& planner, const ModelTarget& target, const Sql& rows, Fact stored) {
    StepBuilder& steps = planner.steps;
    const Sql digest = planner.dialect.group_digest(comparables(planner.dialect, target.columns));
    const Fact differs =
        steps.measure("differs", Type::boolean(),
                      sql("CASE WHEN {count} <> {stored} THEN TRUE\n     ELSE {new} IS DISTINCT FROM {old} END",
                          {{"count", summary(sql("count(*)"), rows)},
                           {"stored", stored},
                           {"new", summary(digest, rows)},
                           {"old", summary(digest, target.name)}}));
    steps.branch(differs, [&] {
        steps.execute(planner.dialect.prepare_to_rewrite(target.name));
        steps.execute(sql("TRUNCATE {table}", {{"table", target.name}}));
        steps.tally(&RowCounts::deleted, stored);
        insert_rows(planner, target, rows);
    });
}

}  // namespace

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Replace& /*replace*/) {
    const ModelTarget target = deploy_target(planner, input, {Storing::Replace});
    const Fact stored = planner.steps.count("stored", sql("count(*)"), sql("FROM {table}", {{"table", target.name}}));
    planner.steps.branch(
        stored, [&] { replace_if_different(planner, target, input.whole(planner), stored); },
        [&] { insert_rows(planner, target, input.source.relation); });
    run_tests(planner, {target.name, target.columns});
    planner.plan.reasons.emplace_back("is replaced if its query's rows differ");
}

}  // namespace tidemark
