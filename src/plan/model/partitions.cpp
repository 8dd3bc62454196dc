#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/model/bound_query.h"
#include "plan/model/narrowed_query.h"
#include "plan/model/strategies.h"
#include "plan/model/tests.h"
#include "plan/writers/partitions.h"

namespace tidemark {
namespace {

std::string explain(const NarrowedQuery& narrowed, const strategy::Partitions& settings, bool is_tracked) {
    if (narrowed.partitions) return "recomputes only the partitions that its inputs' changes touch";
    const std::string reason = fmt::format("recomputes {}, since {}", all_partitions(settings), narrowed.obstacle);
    return is_tracked || settings.lookback ? reason : reason + "; " + cheaper_way(settings);
}

void check_settings(NodePlanner& planner, const strategy::Partitions& settings, const Column& column) {
    const auto refuse = [&](const std::string& problem, const char* fix) {
        planner.plan.problems.error(settings.column.span,
                                    fmt::format("'{}' is of type {}, {}", column.name.name,
                                                upper(planner.dialect.type_name(column.type).text()), problem),
                                    fix);
    };
    if (settings.granularity && !column.type.is_time())
        refuse("but granularity needs a time", "cast it, or remove granularity");
    if (!settings.lookback || settings.lookback->amount == 0) return;
    if (settings.lookback->unit == Interval::Unit::Count) {
        if (!column.type.is_whole_number())
            refuse("but a lookback without a unit needs an integer", "write the lookback as '3 days', say");
    } else if (!column.type.is_time()) {
        refuse("but this lookback needs a time", "cast it, or give the lookback as a plain number");
    }
}

}  // namespace

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Partitions& partitions) {
    const std::optional<Column> column =
        named_column(planner, input.source.columns, partitions.column, "the partition column");
    if (column) check_settings(planner, partitions, *column);
    if (planner.plan.problems.has_errors()) return;

    StepBuilder& steps = planner.steps;
    const Target target = deploy_target(planner, input.source.columns,
                                        {.storing = Storing::Partitions,
                                         .index = {*column},
                                         .partitioning = Partitioning{*column, partitions.granularity}});
    const Partitioning partitioning{target.stored({*column}).front(), partitions.granularity};
    std::optional<Frost> frost;
    if (partitions.lookback) frost.emplace(planner, target.name, partitioning, *partitions.lookback);
    const Sql typed = target.typed(input.source.relation, input.source.alias);

    const auto overwrite = [&] {
        const NarrowedQuery narrowed = narrow_query(planner, input.source, partitioning);
        const Sql scope = all_of(
            {frost && !planner.planning.request.full_refresh ? frost->thawed_row() : Sql(),
             narrowed.partitions ? narrowed.partitions->holds(planner.dialect, partitioning.column.name) : Sql()});
        planner.plan.reasons.push_back(explain(narrowed, partitions, input.is_tracked));
        explain_later_loads(planner, input.source, partitions);
        Sql rows = where(target.typed(narrowed.rows, input.source.alias), scope);
        if (input.is_costly || narrowed.partitions) rows = steps.stage("result", select_all(rows)).table;
        overwrite_partitions(
            planner, target, partitioning, input.guard(),
            {rows, where(target.name, scope), frost ? frost->thawed(sql("_tm_partition")) : boolean(true)});
    };
    steps.branch(measure_stored(planner, target.name), overwrite,
                 [&] { insert_rows(planner, target, frost ? where(typed, frost->thawed_row()) : typed); });
    run_tests(planner, {target.name, target.shape.all});
}

}  // namespace tidemark
