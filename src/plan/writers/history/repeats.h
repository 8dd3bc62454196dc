#pragma once

#include "plan/writers/history/history.h"

// A log that is read by watermark remembers the entries that began no version, since a late row can make them begin
// one. Without transactions the versions and these repeats cannot change together. So there the repeats hold every
// entry, and are written last: a load that stops in between loses none. Where both have an entry, the version is the
// newer.
namespace tidemark {

// A query of the entries that the two tables hold between them.
Sql stored_entries(const Dialect& dialect, const Versions& versions, const TableName& repeats);

struct Placing {
    Sql entries;  // A relation. Those of one key and time must not be in conflict.
    Sql spans;
    bool yields = false;  // Whether a stored entry stays even against one with a greater tie-breaker.
};

// Puts the entries among the stored ones, and changes both tables to match.
void place_entries(NodePlanner& planner, const History& history, const TableName& repeats, const Placing& placing);

// Fills the empty table, once the first versions of these entries are written.
void remember_first_repeats(NodePlanner& planner, const Versions& versions, const TableName& repeats,
                            const Sql& entries);

}  // namespace tidemark
