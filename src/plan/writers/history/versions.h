#pragma once

#include "plan/writers/edits.h"
#include "sql/dialect.h"

namespace tidemark {

// A table with one row for each version of a key, over the half-open period from `valid_from` to `valid_to`. A
// deletion is a version's end at which no other begins.
struct Versions {
    TableName table;
    Columns key;
    Columns values;   // A change in these is a new version.
    Columns carried;  // These keep the values that a version began with.
    Column valid_from;
    Column valid_to;
    // A table that users see only through views. It notes when each row was opened and closed, and it keeps a
    // deletion that ends no version, as a period of no length.
    bool is_hidden = false;
    Columns others{};  // Stored, but no longer loaded.
    bool counts_as_written = true;

    [[nodiscard]] Columns payload() const;        // Values and carried.
    [[nodiscard]] Columns entry_columns() const;  // Key, payload, `_tm_time` and `_tm_deleted`.
    [[nodiscard]] Columns moment() const;         // Key and `_tm_time`.
    [[nodiscard]] Columns stamps() const;
    [[nodiscard]] EditedTable edited() const;

    // Conditions on a row of the table.
    [[nodiscard]] Sql is_open(const Sql& row = {}) const;
    [[nodiscard]] Sql has_length(const Sql& row = {}) const;
    // The relation of the open versions.
    [[nodiscard]] Sql current() const;
};

Column opened_column();
Column closed_column();

// Whether entries end in `_tm_loaded`, the run time of the load that made them.
enum class Stamp { None, Loaded };

// Queries of the entries that `rows` of the table stand for: the versions, and the deletions.
Sql version_entries(const Versions& versions, const Sql& rows, Stamp stamp = Stamp::None);
Sql deletion_entries(const Dialect& dialect, const Versions& versions, const Sql& rows, Stamp stamp = Stamp::None);

// A query of the entries that differ from the one before, with that one's time as `_tm_previous`. Entries of equal time
// are all kept.
Sql changed_entries(const Dialect& dialect, const Sql& entries, const Columns& key, const Columns& compared);
// The same, with the time of the next as `_tm_until`. One that shares its time with the entry before has no length, so
// that the clash shows even where that entry changed nothing.
Sql collapsed(const Dialect& dialect, const Sql& entries, const Columns& key, const Columns& compared);

// The microsecond after `time`, or `wanted` if that is later.
Sql no_earlier_than_after(const Dialect& dialect, const Sql& wanted, const Sql& time);

}  // namespace tidemark
