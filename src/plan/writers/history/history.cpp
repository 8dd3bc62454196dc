#include "plan/writers/history/history.h"

#include "plan/columns.h"
#include "plan/writers/history/compare_state.h"
#include "plan/writers/history/copies.h"
#include "plan/writers/history/place_log.h"

namespace tidemark {
namespace {

// Only an edit by hand can have made a version outlast the start of the next, which the writers take for impossible.
void end_overlaps(NodePlanner& planner, const Versions& versions) {
    if (!planner.planning.request.full_refresh) return;
    EditedTable table = versions.edited();
    table.closing = {versions.valid_to};
    const Sql overlaps = sql(R"(
        SELECT {close} AS _tm_edit, {columns}, _tm_next AS {to}
        FROM (SELECT v.*, lead({from}) OVER (PARTITION BY {key} ORDER BY {from}) AS _tm_next FROM {table} AS v) AS ordered
        WHERE _tm_next IS NOT NULL AND ({to} IS NULL OR {to} > _tm_next))",
                             {{"close", edit_code(Edit::Close)},
                              {"columns", listed(without(table.columns, table.closing))},
                              {"key", listed(versions.key)},
                              {"from", versions.valid_from.name},
                              {"to", versions.valid_to.name},
                              {"table", versions.table}});
    const Staged edits = planner.steps.stage("overlaps", overlaps);
    planner.steps.branch(edits.rows, [&] { apply_edits(planner, table, edits.table); });
}

}  // namespace

Contest History::contest() const {
    return {.subject = guard.subject,
            .key = versions.key,
            .timed = true,
            .values = versions.values,
            .carried = versions.carried,
            .tie_breaker = tie_breaker ? std::optional(tie_breaker->expression) : std::nullopt};
}

void write_history(NodePlanner& planner, const History& history, const Sql& rows) {
    drop_repeated_rows(planner, history.versions.edited(), history.versions.others);
    end_overlaps(planner, history.versions);
    if (history.copies) {
        replay_copies(planner, history, rows);
    } else if (history.ingestion == Ingestion::Full || history.dating == Dating::ByRunTime) {
        compare_state(planner, history, rows);
    } else if (history.ingestion == Ingestion::FullLog) {
        replace_log(planner, history, rows);
    } else {
        place_log(planner, history, rows);
    }
}

}  // namespace tidemark
