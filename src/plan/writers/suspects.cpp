#include "plan/writers/suspects.h"

#include "plan/columns.h"

namespace tidemark {

Sql mismatched_keys(const Dialect& dialect, const Comparison& comparison, const Sql& rows, const Sql& stored) {
    const Signature signature = signature_of(dialect, comparison.compared);
    return sql(R"(
        SELECT {key}
        FROM (SELECT {matched_on}, {signature}, _tm_deleted FROM {rows} AS r) AS s
        {side} JOIN (SELECT {matched_on}, {signature} FROM {stored} AS r) AS t ON {same}
        WHERE CASE WHEN {no_partner} THEN NOT s._tm_deleted OR {null_key}
                   ELSE coalesce(s._tm_deleted, TRUE) OR {differ} END)",
               {{"key", from_either(comparison.key, sql("s"), sql("t"))},
                {"matched_on", listed(comparison.matched_on)},
                {"signature", signature.items},
                {"rows", rows},
                {"stored", stored},
                {"side", comparison.missing_matters ? sql("FULL") : sql("LEFT")},
                {"same", same_key(comparison.matched_on, sql("s"), sql("t"))},
                {"no_partner", unmatched(comparison.key, sql("t"))},
                {"null_key", any_null(comparison.key, sql("s"))},
                {"differ", differ(dialect, signature.columns, sql("s"), sql("t"))}});
}

Staged stage_suspects(NodePlanner& planner, const Contest& contest, const Sql& keys) {
    planner.steps.execute(planner.dialect.prefer_merge_joins(true));
    const Staged suspects = planner.steps.stage(
        "suspects",
        sql("SELECT DISTINCT {key}\nFROM {keys} AS k", {{"key", listed(contest.key)}, {"keys", subquery(keys)}}));
    planner.steps.execute(planner.dialect.prefer_merge_joins(false));
    planner.steps.branch(suspects.rows, [&] { refuse_null_keys(planner, contest, suspects.table); });
    return suspects;
}

Sql fetch_suspects(NodePlanner& planner, const Sql& rows, const Columns& key, const Staged& suspects, bool is_routine) {
    return planner.steps.stage_light("read", select_all(having_key(rows, key, suspects.table)), is_routine);
}

}  // namespace tidemark
