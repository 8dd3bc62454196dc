#pragma once

#include <duckdb.h>

namespace tidemark {

// Adds `tidemark_fingerprint(value, ...) -> UBIGINT` to the database, for rows that DuckDB's hash() confuses.
// The order of values and NULLs counts. All NaNs are equal, and so are both zeros. Nested types are an error.
// Warehouses store the results, so the function must never change.
void register_fingerprint(duckdb_connection session);

}  // namespace tidemark
