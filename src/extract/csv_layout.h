#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "extract/file_examiner.h"

namespace tidemark {

// Where the table is in a file of delimited text.
struct CsvLayout {
    std::string delimiter;
    std::size_t rows_above = 0;  // Above the header, or above the data if there is none.
    bool has_header = true;
    // One for each field of a row, trimmed, and empty where the header gives none. None if the file has no table.
    std::vector<std::string> names{};
    bool begins_with_wrapped_cell = false;  // The first line break is inside quotes.
    std::string line_end{};                 // As DuckDB spells it. Empty leaves it to DuckDB.

    auto operator<=>(const CsvLayout&) const = default;
};

// From the file's first lines and the settings. Refuses a file that leaves the delimiter or the header in doubt.
CsvLayout find_layout(const FileExaminer& examiner, const std::string& path, FileFormat format,
                      std::vector<std::string> lines);

}  // namespace tidemark
