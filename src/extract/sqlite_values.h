#pragma once

#include <sqlite3.h>

#include <optional>
#include <string_view>

#include "base/time.h"
#include "engine/batch.h"

// Any column of SQLite may hold an integer, a double, a text or a blob, whatever type it declares.
namespace tidemark {

// The warehouse's type for what a column declares, which may be nothing.
Type warehouse_type_of(std::string_view declared, bool for_postgres);

// The bytes of a text or a blob, or SQLite's own text for a number.
std::string_view bytes_of(sqlite3_value* value);

// An ISO 8601 text, in UTC if it has an offset. A number is no time, since nothing says what it counts.
std::optional<Timestamp> time_of(sqlite3_value* value);

// False if the column's form cannot hold the value exactly. It takes every form but Interval and Uuid.
[[nodiscard]] bool put_value(sqlite3_value* value, BatchColumn& column, idx_t row);

}  // namespace tidemark
