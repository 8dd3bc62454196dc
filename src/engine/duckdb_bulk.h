#pragma once

#include <string>

#include "engine/row_feed.h"

namespace tidemark {

// Connection::execute_fed. DuckDB's own threads pull from the streams, so no rows wait in between.
std::int64_t feed_duckdb(duckdb_connection session, const std::string& statement, RowFeed& feed);

// Adds to the database the table function that feed_duckdb needs.
void register_feed_reader(duckdb_connection session);

}  // namespace tidemark
