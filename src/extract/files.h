#pragma once

#include <string>
#include <vector>

#include "plan/outside.h"

// Tables whose origin is a FileOrigin. These keep the contracts of Outside's methods of the same names. Each examines
// the files in a DuckDB of its own, throws SourceMistake, and may be called from any thread.
namespace tidemark {

std::vector<FileStamp> list_files(const ExtractedTable& table);

// Types are decided from every row of `paths`. With `for_postgres`, `stored` and the shape have PostgreSQL's types.
FileRows describe_files(const ExtractedTable& table, const std::vector<std::string>& paths, const Columns& stored,
                        bool for_postgres);

FileRows describe_file_view(const ExtractedTable& table);

}  // namespace tidemark
