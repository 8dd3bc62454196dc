#pragma once

#include <functional>
#include <optional>

#include "plan/reading/mark.h"

// Finds the rows that no window shows. A narrow table remembers how many rows were read with each identity and
// cursor; where the source now differs from it, all rows of that identity are read again.
namespace tidemark {

struct Reconciled {
    Sql window;
    std::optional<Fact> source_rows{};
    // Adds the steps that note the window's rows as read. They must follow the writes that use those rows.
    std::function<void()> remember{};
};

// Stages the rows at or above the mark, together with a query of further rows.
Sql stage_window(NodePlanner& planner, const Read& read, const ReadPosition& position, const Sql& late_rows = {});

// Stages them with the rows to read again. `at_once` does it in one statement, with no shortcuts.
Reconciled reconcile(NodePlanner& planner, const Read& read, const ReadPosition& position, bool at_once);

// Declares the table of what was read, for a load that leaves it as it is.
TableName keep_seen_rows(NodePlanner& planner, const Read& read);

}  // namespace tidemark
