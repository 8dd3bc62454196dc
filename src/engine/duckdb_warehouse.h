#pragma once

#include "engine/warehouse.h"

namespace tidemark {

std::unique_ptr<Warehouse> open_duckdb(const ConnectionSettings& settings, const OpenOptions& options);

}  // namespace tidemark
