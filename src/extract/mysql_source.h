#pragma once

#include "extract/source_database.h"

namespace tidemark {

std::unique_ptr<SourceDatabase> open_mysql_source(const MySqlSettings& settings, const SourceOptions& options);

}  // namespace tidemark
