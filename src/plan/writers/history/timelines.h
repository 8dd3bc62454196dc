#pragma once

#include "plan/writers/history/history.h"

// Works out the versions of the timelines that new entries touch. `spans` is a relation of each key and `_tm_since`,
// the time from which its timeline may change.
namespace tidemark {

// `entries` is a relation with one entry for each key and time. They replace all that is stored within the spans.
void replace_timelines(NodePlanner& planner, const History& history, const Sql& entries, const Sql& spans);
// The same for a table that is empty.
void write_first_timelines(NodePlanner& planner, const History& history, const Sql& entries);

// A query of the rows `r` of `table` whose key has a span `s` and that meet the condition, each with `_tm_since`.
Sql within_spans(const Versions& versions, const Sql& table, const Sql& spans, const Sql& condition);
// A relation of the stored versions within the spans, and of the one that reaches up to each: new entries may end or
// prolong it.
Sql held_versions(NodePlanner& planner, const Versions& versions, const Sql& spans);
// A query of the edits that turn those into the relation `periods`.
Sql edits_to(const Dialect& dialect, const History& history, const Sql& periods, const Sql& spans, const Sql& held);

// The spans that begin at each key's oldest entry.
Sql spans_of(const Versions& versions, const Sql& entries);

// A query of the entries' own columns, in a fixed order for UNION ALL.
Sql select_entries(const Versions& versions, const Sql& entries);

// A query of the keys that have a version whose carried columns differ from those of the row that it began with.
// Empty if there are no such columns.
Sql recarried_keys(const Dialect& dialect, const Versions& versions, const Sql& rows);

}  // namespace tidemark
