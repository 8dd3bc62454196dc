#include "plan/writers/leaders.h"

#include "plan/columns.h"
#include "plan/writers/edits.h"

namespace tidemark {

Sql with_tie(const Sql& rows, const TieBreaker& tie_breaker) {
    return subquery(
        sql("SELECT r.*, {tie} AS _tm_tie FROM {rows} AS r", {{"tie", tie_breaker.expression}, {"rows", rows}}));
}

Sql outranks(const Sql& row, const Sql& other) {
    return sql("coalesce({row}._tm_tie > {other}._tm_tie, {row}._tm_tie IS NOT NULL)",
               {{"row", row}, {"other", other}});
}

Sql drop_outranked(NodePlanner& planner, const TableName& target, const Columns& key, const TieBreaker& tie_breaker,
                   const Sql& rows, bool is_routine) {
    StepBuilder& steps = planner.steps;
    const Columns columns = key + Columns{{{"_tm_tie"}, tie_breaker.type}};
    WantedTable table = planner.side_table("leaders", target, columns, key, tie_breaker.expression.text());
    table.drift = Drift::Widen;
    planner.deployment.table(table);
    const TableName& leaders = table.name;

    const Sql leading = steps.stage_light("leading",
                                          sql(R"(
        SELECT r.*, CASE WHEN NOT {ahead} THEN NULL WHEN {is_new} THEN {insert} ELSE {update} END AS _tm_edit
        FROM {rows} AS r
        LEFT JOIN {leaders} AS t ON {same}
        WHERE NOT {behind})",
                                              {{"ahead", outranks(sql("r"), sql("t"))},
                                               {"is_new", unmatched(key, sql("t"))},
                                               {"insert", edit_code(Edit::Insert)},
                                               {"update", edit_code(Edit::Update)},
                                               {"rows", with_tie(rows, tie_breaker)},
                                               {"leaders", leaders},
                                               {"same", same_key(key, sql("r"), sql("t"))},
                                               {"behind", outranks(sql("t"), sql("r"))}}),
                                          is_routine);
    write_edits(planner, {leaders, key, columns}, where(leading, sql("_tm_edit IS NOT NULL")));
    return leading;
}

}  // namespace tidemark
