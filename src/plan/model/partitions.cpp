#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/model/bound_query.h"
#include "plan/model/partitioning.h"
#include "plan/model/strategies.h"
#include "plan/model/tests.h"

namespace tidemark {
namespace {

class PartitionWriter {
public:
    PartitionWriter(NodePlanner& planner, const ModelInput& input, const ModelTarget& target,
                    const Partitioning& partitioning)
        : planner_(planner),
          steps_(planner.steps),
          dialect_(planner.dialect),
          input_(input),
          target_(target),
          partitioning_(partitioning) {}

    // `rows` and `stored` are the same partitions of the query and of the target. `deletable` is a condition on
    // `_tm_partition`, for one that the query lacks.
    void overwrite(const Sql& rows, const Sql& stored, const Sql& deletable) {
        const Staged changed = steps_.stage("changed", differing_partitions(rows, stored, deletable));
        steps_.branch(changed.rows, [&] {
            StepBuilder::Measurement facts(steps_);
            const Fact first = facts.add("first_partition", partitioning_.type(), extreme(changed, sql("ASC")));
            const Fact last = facts.add("last_partition", partitioning_.type(), extreme(changed, sql("DESC")));
            const Fact has_null = facts.add("has_null", Type::boolean(), sql("count(_tm_partition) < count(*)"));
            const Fact lost = facts.count("lost", sql("greatest(sum(_tm_stored) - sum(_tm_offered), 0)"));
            const Fact deleted = facts.count("deleted", sql("sum(_tm_stored)"));
            facts.take(sql("FROM {changed} AS c", {{"changed", changed.table}}));
            refuse_losses(changed.table, lost);

            const Sql is_changed = sql(R"(
                ({within} OR ({has_null} AND {column} IS NULL))
                  AND ({column} IS NULL OR {partition} IN (SELECT _tm_partition FROM {changed} AS c)))",
                                       {{"within", partitioning_.within(first, last)},
                                        {"has_null", has_null},
                                        {"column", partitioning_.column.name},
                                        {"partition", partitioning_.of_row(dialect_)},
                                        {"changed", changed.table}});
            steps_.branch(deleted, [&] {
                steps_.execute(dialect_.prepare_to_rewrite(target_.name));
                steps_.execute(
                    sql("DELETE FROM {table}\nWHERE {changed}", {{"table", target_.name}, {"changed", is_changed}}));
            });
            steps_.tally(&RowCounts::deleted, deleted);
            insert_rows(planner_, target_, where(rows, is_changed));
        });
    }

private:
    // Not min and max, which some types that can be sorted lack.
    static Sql extreme(const Staged& changed, const Sql& direction) {
        return sql("(SELECT _tm_partition FROM {changed} AS c ORDER BY 1 {direction} NULLS LAST LIMIT 1)",
                   {{"changed", changed.table}, {"direction", direction}});
    }

    [[nodiscard]] Sql differing_partitions(const Sql& rows, const Sql& stored, const Sql& deletable) const {
        return sql(R"(
            SELECT _tm_partition, sum(_tm_offered) AS _tm_offered, sum(_tm_stored) AS _tm_stored
            FROM (
                SELECT {partition} AS _tm_partition, count(*) AS _tm_offered, 0 AS _tm_stored, {digest} AS _tm_digest
                FROM {rows} AS r
                GROUP BY 1
                UNION ALL
                SELECT {partition}, 0, count(*), {digest}
                FROM {stored} AS t
                GROUP BY 1
            ) AS both_sides
            GROUP BY _tm_partition
            HAVING (count(*) = 1 OR min(_tm_digest) <> max(_tm_digest)) AND (sum(_tm_offered) > 0 OR {deletable}))",
                   {{"partition", partitioning_.of_row(dialect_)},
                    {"digest", dialect_.group_digest(comparables(dialect_, target_.columns))},
                    {"rows", rows},
                    {"stored", stored},
                    {"deletable", deletable}});
    }

    // A partition is rewritten whole, so only the rows that do not come back count as lost.
    void refuse_losses(const Sql& changed, Fact lost) {
        const WipeGuard guard = input_.guard();
        const Columns partition{{{"_tm_partition"}, partitioning_.type()}};
        refuse_wipe(planner_, guard, partition, where(changed, sql("_tm_offered < _tm_stored")), lost, target_.name);
        if (!partitioning_.column.type.is_time() || guard.allow_shrink || planner_.planning.request.allow_shrink)
            return;
        const Sql oldest =
            partitioning_.of(dialect_, sql("(SELECT min({column}) FROM {table})",
                                           {{"column", partitioning_.column.name}, {"table", target_.name}}));
        const Sql vanished = where(changed, sql("_tm_offered = 0"));
        steps_.branch(
            steps_.count("vanished", sql("count(*)"), sql("FROM {vanished} AS v", {{"vanished", vanished}})), [&] {
                steps_.refuse(
                    sql("_tm_partition"),
                    sql("FROM {vanished} AS v WHERE _tm_partition = {oldest}",
                        {{"vanished", vanished}, {"oldest", oldest}}),
                    "wipe: the oldest partition would vanish",
                    fmt::format("if the source is trimmed, set lookback to keep old partitions; {}", shrink_fix));
            });
    }

    NodePlanner& planner_;
    StepBuilder& steps_;
    const Dialect& dialect_;
    const ModelInput& input_;
    const ModelTarget& target_;
    const Partitioning& partitioning_;
};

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
    const ModelTarget target = deploy_target(planner, input, {Storing::Partitions, {}, {}, {*column}});
    const Partitioning partitioning{target.stored({*column}).front(), partitions.granularity};
    std::optional<Frost> frost;
    if (partitions.lookback) frost.emplace(planner, target.name, partitioning, *partitions.lookback);
    const Sql typed = target.typed(input.source.relation, input.source.alias);

    const auto overwrite = [&] {
        const Sql scope = frost && !planner.planning.request.full_refresh ? frost->thawed_row() : boolean(true);
        Sql rows = where(typed, scope);
        if (input.is_costly) rows = steps.stage("result", sql("SELECT * FROM {rows} AS r", {{"rows", rows}})).table;
        PartitionWriter(planner, input, target, partitioning)
            .overwrite(rows, where(target.name, scope), frost ? frost->thawed(sql("_tm_partition")) : boolean(true));
    };
    steps.branch(measure_stored(planner, target.name), overwrite,
                 [&] { insert_rows(planner, target, frost ? where(typed, frost->thawed_row()) : typed); });
    run_tests(planner, {target.name, target.shape.all});
    planner.plan.reasons.push_back(
        frost ? fmt::format("recomputes the partitions within {} of its newest", format_interval(*partitions.lookback))
              : "recomputes all its partitions, and writes those that differ");
}

}  // namespace tidemark
