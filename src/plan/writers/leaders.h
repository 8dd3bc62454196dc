#pragma once

#include "plan/node_planner.h"

namespace tidemark {

struct TieBreaker {
    Sql expression;  // Over a row's own columns, without an alias.
    Type type;
};

// `rows` with their tie-breaker as `_tm_tie`.
Sql with_tie(const Sql& rows, const TieBreaker& tie_breaker);

// Whether the `_tm_tie` of one row is above the other's. NULL is below all else.
Sql outranks(const Sql& row, const Sql& other);

// Remembers each key's greatest tie-breaker so far, also where its row left no trace in the target, and gives a
// relation of the rows that are not below it. `rows` holds each key once. For `is_routine`, see Window.
Sql drop_outranked(NodePlanner& planner, const TableName& target, const Columns& key, const TieBreaker& tie_breaker,
                   const Sql& rows, bool is_routine = false);

}  // namespace tidemark
