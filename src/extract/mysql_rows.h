#pragma once

#include "extract/mysql_session.h"
#include "extract/source_database.h"

namespace tidemark {

// Runs the statement, and decodes its rows as they arrive. Each field's form is its column's own, or text.
std::unique_ptr<RowStream> stream_mysql_rows(MySqlStatement statement, const std::vector<SourceField>& fields);

}  // namespace tidemark
