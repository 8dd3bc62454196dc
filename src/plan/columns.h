#pragma once

#include <vector>

#include "sql/dialect.h"

// The lists and comparisons over columns that the writers' statements are made of. A `row` is a table's alias, or
// is empty where the columns need none.
namespace tidemark {

Columns operator+(Columns left, const Columns& right);

Columns without(Columns columns, const Columns& unwanted);

Sql column_of(const Sql& row, const Identifier& column);
Sql aliased(const Sql& expression, const Identifier& name);

// `row.a, row.b`
Sql listed(const Columns& columns, const Sql& row = {});
// `NULL AS a, NULL AS b`, typed.
Sql nulls(const Dialect& dialect, const Columns& columns);
// The columns of whichever side of a full join has a row.
Sql from_either(const Columns& columns, const Sql& left, const Sql& right);

std::vector<Sql> comparables(const Dialect& dialect, const Columns& columns, const Sql& row = {});
// For showing such values: those that are compared in another form count as text.
Columns as_compared(const Dialect& dialect, Columns columns);

// What to compare in place of wide rows, as `expression AS name` items, and the columns that those make.
struct Signature {
    Sql items;
    Columns columns;
    bool is_fingerprint = false;  // Otherwise it is the values themselves.
};
Signature signature_of(const Dialect& dialect, const Columns& columns);

Sql same_key(const Columns& key, const Sql& left, const Sql& right);
// NULL is a value like any other.
Sql differ(const Dialect& dialect, const Columns& columns, const Sql& left, const Sql& right);
Sql any_null(const Columns& columns, const Sql& row = {});
// Whether an outer join found no row on that side.
Sql unmatched(const Columns& key, const Sql& row);

// The values as one text for a message.
Sql shown(const Dialect& dialect, const Columns& columns, const Sql& row = {});

// A relation of the rows whose key is, or is not, one of `keys`. For `having_key`, `keys` must hold each once.
Sql having_key(const Sql& rows, const Columns& key, const Sql& keys);
Sql lacking_key(const Sql& rows, const Columns& key, const Sql& keys);

// A relation with at least those columns of `rows`, for a join without an equality.
Sql joinable(const Dialect& dialect, const Sql& rows, const Columns& columns);

// A relation of the rows that meet the condition.
Sql where(const Sql& rows, const Sql& condition);
Sql is_empty(const Sql& rows);

Sql insert_into(const TableName& table, const Columns& columns, const Sql& query);
// Whether the condition holds. Never NULL.
Sql is_true(const Sql& condition);

}  // namespace tidemark
