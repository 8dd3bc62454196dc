#pragma once

#include "plan/writers/history/history.h"

// The last step of every history load.
namespace tidemark {

// Inserts into the empty table. `periods` is a relation of entries that each have `_tm_until` and `_tm_previous`.
Fact insert_first_versions(NodePlanner& planner, const History& history, const Sql& periods);
// Counts those rows as written.
void count_first_versions(NodePlanner& planner, const History& history, Fact inserted);

// Checks and applies a query of edits, which also has `_tm_was_open`: whether the stored row was a current version.
void apply_version_edits(NodePlanner& planner, const History& history, const Sql& edits);
void apply_version_edits(NodePlanner& planner, const History& history, const Staged& staged);

// The payload of the entry `row`, or NULLs for a deletion.
Sql stored_payload(const History& history, const Sql& row);
// The stamps of a row that ends at `until`, given what `opened` it. Empty for a table without them.
Sql stamped(const Versions& versions, const Sql& opened, const Sql& until);

}  // namespace tidemark
