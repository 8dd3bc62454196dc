#include "engine/warehouse.h"

#include "engine/duckdb_warehouse.h"
#include "engine/postgres_warehouse.h"

namespace tidemark {

std::unique_ptr<Warehouse> open_warehouse(const ConnectionSettings& settings, const OpenOptions& options) {
    const bool embedded = std::holds_alternative<DuckDbSettings>(settings.database);
    return embedded ? open_duckdb(settings, options) : open_postgres(settings, options);
}

}  // namespace tidemark
