#pragma once

#include "engine/warehouse.h"

namespace tidemark {

std::unique_ptr<Warehouse> open_postgres(const ConnectionSettings& settings, const OpenOptions& options);

}  // namespace tidemark
