#pragma once

#include "engine/row_feed.h"

namespace tidemark {

// A feed for PostgreSQL of those columns of `query`, which runs in a DuckDB of its own, in memory and in UTC.
RowFeed read_with_duckdb(const Sql& query, const Columns& columns);

}  // namespace tidemark
