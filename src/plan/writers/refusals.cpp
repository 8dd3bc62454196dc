#include "plan/writers/refusals.h"

#include <fmt/core.h>

#include <algorithm>

#include "plan/columns.h"
#include "plan/writers/row_columns.h"

namespace tidemark {
namespace {

Columns moment_of(const Contest& contest) {
    return contest.timed ? contest.key + Columns{time_column()} : contest.key;
}

Sql ordered_by(const std::vector<Sql>& terms) {
    const Sql list = commas(terms);
    return list.empty() ? list : sql("ORDER BY {list}", {{"list", list}});
}

// Two deletions agree, whatever else their rows hold.
void refuse_conflicts(NodePlanner& planner, const Contest& contest, const Sql& rows) {
    const Columns moment = moment_of(contest);
    const auto values = each(comparables(planner.dialect, contest.values), [](const Sql& value) {
        return sql("CASE WHEN NOT _tm_deleted THEN {value} END", {{"value", value}});
    });
    const Sql best = contest.tie_breaker ? best_rows(rows, listed(moment), *contest.tie_breaker) : rows;
    const Sql from = sql(R"(
        FROM (
            SELECT {moment}
            FROM (SELECT {moment} FROM {best} AS r GROUP BY {variant}) AS variants
            GROUP BY {moment}
            HAVING count(*) > 1
        ) AS conflicts)",
                         {{"moment", listed(moment)},
                          {"best", best},
                          {"variant", commas({listed(moment), sql("_tm_deleted"), commas(values)})}});
    planner.steps.refuse(shown(planner.dialect, contest.key), from,
                         fmt::format("conflict: {} has rows with the same key{} but different values, for the keys",
                                     contest.subject, contest.timed ? " and time" : ""),
                         contest.tie_breaker
                             ? "their tie_breaker is equal too: set one that tells them apart, or fix the key"
                             : "set tie_breaker to say which row wins (the greatest), or fix the key");
}

Sql winners(const Dialect& dialect, const Contest& contest, const Sql& rows, const Columns& group) {
    const std::vector<Sql> best_first{contest.timed ? sql("_tm_time DESC") : Sql(), by_tie_breaker(contest),
                                      by_carried(dialect, contest)};
    return sql(R"(
        SELECT {columns}
        FROM (
            SELECT r.*, row_number() OVER (PARTITION BY {group} {best_first}) AS _tm_rank FROM {rows} AS r
        ) AS ranked
        WHERE _tm_rank = 1)",
               {{"columns", listed(moment_of(contest) + contest.values + contest.carried + Columns{deleted_column()})},
                {"group", listed(group)},
                {"best_first", ordered_by(best_first)},
                {"rows", rows}});
}

}  // namespace

const char* const shrink_fix = "if that is meant, run with --allow-shrink, or set allow_shrink: true";

Sql by_tie_breaker(const Contest& contest) {
    return contest.tie_breaker ? sql("{tie} DESC NULLS LAST", {{"tie", *contest.tie_breaker}}) : Sql();
}

Sql by_carried(const Dialect& dialect, const Contest& contest) {
    return commas(each(comparables(dialect, contest.carried), [](const Sql& carried) {
        return sql("{carried} DESC NULLS LAST", {{"carried", carried}});
    }));
}

Sql best_rows(const Sql& rows, const Sql& group, const Sql& tie_breaker) {
    return subquery(sql(R"(
        SELECT * FROM (
            SELECT r.*, rank() OVER (PARTITION BY {group} ORDER BY {tie} DESC NULLS LAST) AS _tm_rank
            FROM {rows} AS r
        ) AS ranked
        WHERE _tm_rank = 1)",
                        {{"group", group}, {"tie", tie_breaker}, {"rows", rows}}));
}

void refuse_null_keys(NodePlanner& planner, const Contest& contest, const Sql& rows) {
    planner.steps.refuse(shown(planner.dialect, contest.key),
                         sql("FROM {rows} AS r WHERE {null}", {{"rows", rows}, {"null", any_null(contest.key)}}),
                         fmt::format("{} has rows whose key, or a part of it, is NULL", contest.subject),
                         "leave those rows out with `where`, or give the key a value for them");
}

Fact count_contested(NodePlanner& planner, const Sql& rows, const Columns& key, const Columns& group) {
    // Groups of one row each fill a hash table to no purpose, and only text sorts more slowly than that.
    const bool sorts = std::none_of(group.begin(), group.end(),
                                    [](const Column& column) { return column.type.kind == Type::Kind::Text; });
    if (sorts) planner.steps.execute(planner.dialect.prefer_sorted_groups(true));
    const Fact contested =
        planner.steps.count("contested", sql("count(*)"),
                            sql(R"(
        FROM (
            SELECT 1 AS one FROM {rows} AS r GROUP BY {group} HAVING count(*) > 1 OR {null}
        ) AS contested)",
                                {{"rows", rows}, {"group", listed(group)}, {"null", any_null(key)}}));
    if (sorts) planner.steps.execute(planner.dialect.prefer_sorted_groups(false));
    return contested;
}

Fact settle(NodePlanner& planner, const Contest& contest, const Sql& rows, Survivors survivors) {
    StepBuilder& steps = planner.steps;
    const Columns group = survivors == Survivors::OnePerTime ? moment_of(contest) : contest.key;
    // One narrow pass clears the usual input, which needs none of the sorting below.
    const Fact contested = count_contested(planner, rows, contest.key, group);
    const Fact settled = steps.new_fact();
    const auto keep_winners = [&] {
        steps.define(settled, steps.stage_light("winners", winners(planner.dialect, contest, rows, group)));
    };
    // Without a transaction, a source may have gained a rival row since it was counted.
    const bool is_steady = planner.dialect.traits().has_transactions || rows.only_slot();
    steps.branch(
        contested,
        [&] {
            refuse_null_keys(planner, contest, rows);
            refuse_conflicts(planner, contest, rows);
            keep_winners();
        },
        [&] { is_steady ? steps.define(settled, rows) : keep_winners(); }, planner.asking_if_stored());
    return settled;
}

void refuse_wipe(NodePlanner& planner, const WipeGuard& guard, const Columns& key, const Sql& lost, Fact lost_rows,
                 const Sql& current) {
    if (guard.allow_shrink || planner.planning.request.allow_shrink) return;
    const auto refuse_if = [&](const Sql& condition, const std::string& cause) {
        planner.steps.refuse(shown(planner.dialect, key),
                             sql("FROM {lost} AS r\nWHERE {condition}", {{"lost", lost}, {"condition", condition}}),
                             "wipe: " + cause, shrink_fix);
    };
    planner.steps.branch(
        lost_rows,
        [&] {
            refuse_if(guard.source_is_empty,
                      fmt::format("{} is empty, so the load would delete rows, such as", guard.subject));
            const Sql over_half =
                sql("{lost} > 500 AND (SELECT count(*) FROM {current} AS c) BETWEEN 1000 AND 2 * {lost} - 1",
                    {{"lost", lost_rows}, {"current", current}});
            refuse_if(over_half, fmt::format("the load from {} would delete over half of the current rows, such as",
                                             guard.subject));
        },
        {}, Asking::Wastes);
}

}  // namespace tidemark
