#pragma once

#include <optional>

#include "plan/node_planner.h"

namespace tidemark {

struct Tested {
    Sql rows;  // A relation of the target, as the load's own transaction sees it.
    Columns columns;
    Columns key{};                     // Names the offenders. Without one, their values do.
    std::optional<Column> valid_to{};  // Of a history, in which only the rows of one moment must be distinct.
};

// Adds a refusal for each of the block's tests, and reports those that name no column.
void run_tests(NodePlanner& planner, const Tested& tested);

}  // namespace tidemark
