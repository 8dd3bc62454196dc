#pragma once

#include <string>
#include <string_view>

#include "base/duckdb_handle.h"
#include "engine/connection.h"

namespace tidemark {

// Runs `prefix` followed by `text`. Throws DatabaseError, with an offset into `text`.
DuckDbResult run_on_duckdb(duckdb_connection session, const std::string& text, std::string_view prefix = "");

// Gives the rows of `result` to `sink`, each value as CAST(value AS VARCHAR) writes it in this session.
void send_as_text(duckdb_connection session, DuckDbResult& result, RowSink& sink);

// Adds to the database the table function that send_as_text needs.
void register_result_reader(duckdb_connection session);

}  // namespace tidemark
