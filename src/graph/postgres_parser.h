#pragma once

#include <string>

#include "graph/parse_queries.h"

namespace tidemark {

// PostgreSQL's own parser, for the syntax that is its alone. It gives the tables and no structure.
Parse parse_with_postgres(const std::string& text);

}  // namespace tidemark
