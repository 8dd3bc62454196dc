#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sql/sql.h"

namespace tidemark {

using SqliteStatement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

// Moves to the next row, if there is one.
bool step(sqlite3_stmt* statement);

// An existing database, open for reading by one thread at a time. A lock that lasts is thrown as SourceLost.
class SqliteFile {
public:
    explicit SqliteFile(const std::filesystem::path& path);

    [[nodiscard]] sqlite3* handle() const { return handle_.get(); }
    [[nodiscard]] SqliteStatement prepare(const Sql& statement) const;
    // Runs the statement, and gives its first column.
    std::vector<std::string> texts(
        const Sql& statement) const;  // NOLINT(modernize-use-nodiscard): it also runs commands.

private:
    std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_;
};

}  // namespace tidemark
