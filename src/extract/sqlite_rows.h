#pragma once

#include "extract/source_database.h"
#include "extract/sqlite_file.h"

namespace tidemark {

// Decodes the statement's rows. A message names a row by the columns of `key` that were read, or else by its number.
std::unique_ptr<RowStream> stream_sqlite_rows(SqliteStatement statement, std::vector<SourceField> fields,
                                              std::vector<std::string> key);

}  // namespace tidemark
