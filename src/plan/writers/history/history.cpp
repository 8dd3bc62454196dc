#include "plan/writers/history/history.h"

#include "plan/writers/history/compare_state.h"
#include "plan/writers/history/copies.h"
#include "plan/writers/history/place_log.h"

namespace tidemark {

Contest History::contest() const {
    return {.subject = guard.subject,
            .key = versions.key,
            .timed = true,
            .values = versions.values,
            .carried = versions.carried,
            .tie_breaker = tie_breaker ? std::optional(tie_breaker->expression) : std::nullopt};
}

void write_history(NodePlanner& planner, const History& history, const Sql& rows) {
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
