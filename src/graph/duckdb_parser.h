#pragma once

#include <string_view>
#include <vector>

#include "graph/parse_queries.h"

namespace tidemark {

// DuckDB's parser, in a database of its own that holds nothing.
std::vector<Parse> parse_with_duckdb(const std::vector<std::string_view>& texts);

}  // namespace tidemark
