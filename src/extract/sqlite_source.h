#pragma once

#include "extract/source_database.h"

namespace tidemark {

std::unique_ptr<SourceDatabase> open_sqlite_source(const SqliteSettings& settings, const SourceOptions& options);

}  // namespace tidemark
