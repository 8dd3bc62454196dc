#include "plan/writers/replace.h"

#include "plan/columns.h"

namespace tidemark {
namespace {

Sql summary(const Sql& aggregate, const Sql& rows) {
    return sql("(SELECT {aggregate} FROM {rows} AS r)", {{"aggregate", aggregate}, {"rows", rows}});
}

}  // namespace

Fact count_stored(NodePlanner& planner, const Target& target) {
    return planner.steps.count("stored", summary(sql("count(*)"), target.name));
}

void replace_rows(NodePlanner& planner, const Target& target, const Sql& rows, Fact stored,
                  const std::optional<WipeGuard>& guard) {
    StepBuilder& steps = planner.steps;
    const Sql digest = planner.dialect.group_digest(comparables(planner.dialect, target.columns));
    const Fact lost = steps.count(
        "lost", sql("{stored} - {offered}", {{"stored", stored}, {"offered", summary(sql("count(*)"), rows)}}));
    const Fact differs =
        steps.measure("differs", Type::boolean(),
                      sql("{lost} <> 0 OR {new} IS DISTINCT FROM {old}",
                          {{"lost", lost},
                           {"new", summary(digest, where(rows, sql("{lost} = 0", {{"lost", lost}})))},
                           {"old", summary(digest, where(target.name, sql("{lost} = 0", {{"lost", lost}})))}}));
    steps.branch(differs, [&] {
        const Sql shrinking = where(target.name, sql("{lost} > 0", {{"lost", lost}}));
        if (guard) refuse_wipe(planner, *guard, {target.columns.front()}, shrinking, lost, target.name);
        steps.execute(planner.dialect.prepare_to_rewrite(target.name));
        steps.execute(sql("TRUNCATE {table}", {{"table", target.name}}));
        steps.tally(&RowCounts::deleted, stored);
        insert_rows(planner, target, rows);
    });
}

}  // namespace tidemark
