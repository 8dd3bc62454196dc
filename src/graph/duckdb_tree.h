#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "graph/query.h"

namespace tidemark {

// `node` is a query node as DuckDB's json_serialize_sql writes it, without null, empty and default fields.
ParsedQuery query_from_tree(std::string_view text, const nlohmann::json& node);

}  // namespace tidemark
