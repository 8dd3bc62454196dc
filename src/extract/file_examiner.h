#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/warehouse.h"
#include "plan/outside.h"

namespace tidemark {

// A DuckDB in memory that looks at one table's files. What it cannot read is a SourceMistake.
class FileExaminer {
public:
    explicit FileExaminer(const FileOrigin& origin);

    [[nodiscard]] const FileOrigin& origin() const { return *origin_; }

    // `paths` are the files that the query reads, for the message.
    std::vector<Row> query(const Sql& query, const std::vector<std::string>& paths);
    Columns describe(const Sql& query, const std::vector<std::string>& paths);
    // For a query around SQL that the user wrote at `written`.
    Columns describe(const Sql& query, const Located& written);

    [[noreturn]] void refuse(const std::string& message, std::string fix) const;

private:
    [[noreturn]] void explain(std::string_view report, const std::vector<std::string>& paths) const;

    const FileOrigin* origin_;
    std::unique_ptr<Warehouse> database_;
    std::unique_ptr<Connection> connection_;
};

// DuckDB takes every path for a glob. This one matches `path` alone.
std::string literal_glob(std::string_view path);
// The first argument of a reader, for exactly these files.
Sql path_list(const std::vector<std::string>& paths);

}  // namespace tidemark
