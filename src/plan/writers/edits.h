#pragma once

#include "plan/node_planner.h"

// Every writer finds its difference as a table of edits, and applies it here.
namespace tidemark {

struct EditedTable {
    TableName name;
    Columns identity;  // Finds the stored row of an edit.
    Columns columns;   // All that an edit gives, with the identity.
    Columns closing{};
    bool has_other_columns = false;  // Which an update must leave as they are.
    bool counts_as_written = true;   // False for a table that only serves another.
};

// `edits` has `_tm_edit` and the table's columns, and at most one row for each identity.
void apply_edits(NodePlanner& planner, const EditedTable& table, const Sql& edits);
// The same, without counting or logging them.
void write_edits(NodePlanner& planner, const EditedTable& table, const Sql& edits);

// On a full refresh, leaves one row of each identity, which only an edit by hand can have repeated. That row is then
// compared like any other. `others` are the table's columns that no edit gives.
void drop_repeated_rows(NodePlanner& planner, const EditedTable& table, const Columns& others);

}  // namespace tidemark
