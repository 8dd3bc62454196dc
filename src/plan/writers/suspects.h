#pragma once

#include "plan/writers/refusals.h"

// A read of a whole source first finds, in one narrow pass, the few keys that may have changed. Only their rows are
// then fetched and looked at closely.
namespace tidemark {

struct Comparison {
    Columns key;
    Columns matched_on;  // The key, and whatever else pairs a row with a stored one.
    Columns compared;
    bool missing_matters = true;  // Whether a stored row with no partner makes its key a suspect.
};

// A query of the keys, perhaps repeated, of `rows` that have no equal among `stored`. A row that is `_tm_deleted`
// equals no stored row.
Sql mismatched_keys(const Dialect& dialect, const Comparison& comparison, const Sql& rows, const Sql& stored);

// Stages each of a query's keys once, and refuses NULL ones, which no join would find again.
Staged stage_suspects(NodePlanner& planner, const Contest& contest, const Sql& keys);

// A relation of the suspects' rows, staged. For `is_routine`, see Window.
Sql fetch_suspects(NodePlanner& planner, const Sql& rows, const Columns& key, const Staged& suspects,
                   bool is_routine = false);

}  // namespace tidemark
