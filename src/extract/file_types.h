#pragma once

#include "sql/type.h"

// The types of columns that come from files.
namespace tidemark {

Sql duckdb_cast(const Sql& value, const Type& type);

// A decimal for numbers of this many digits before and after the point, with room to grow, or text if there is none.
Type exact_number(int whole_digits, int scale);

// A type that holds the values of both exactly: text if no other does.
Type common_type(const Type& left, const Type& right);

// The nearest type that holds all the values, and that both DuckDB and PostgreSQL have. Nested values become JSON.
Type portable_type(const Type& type);

}  // namespace tidemark
