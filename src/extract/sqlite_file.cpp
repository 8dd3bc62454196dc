#include "extract/sqlite_file.h"

#include <fmt/core.h>

#include "base/cancellation.h"
#include "plan/outside.h"

namespace tidemark {
namespace {

constexpr int lock_wait_milliseconds = 5000;
constexpr int steps_between_checks = 100000;

[[noreturn]] void throw_last_error(sqlite3* handle) {
    const std::string message = fmt::format("SQLite: {}", sqlite3_errmsg(handle));
    if (sqlite3_errcode(handle) == SQLITE_BUSY) throw SourceLost(message);
    throw Failure(message);
}

}  // namespace

bool step(sqlite3_stmt* statement) {
    const int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) throw_last_error(sqlite3_db_handle(statement));
    return status == SQLITE_ROW;
}

SqliteFile::SqliteFile(const std::filesystem::path& path) : handle_(nullptr, sqlite3_close) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    if (status != SQLITE_OK) {
        throw Failure(
            fmt::format("the SQLite file '{}' cannot be opened. Check the connection's 'database', and that "
                        "the file exists and may be read",
                        path.string()));
    }
    sqlite3_busy_timeout(handle, lock_wait_milliseconds);
    sqlite3_progress_handler(
        handle, steps_between_checks, [](void* /*context*/) { return cancellation() ? 1 : 0; }, nullptr);
}

SqliteStatement SqliteFile::prepare(const Sql& statement) const {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle(), statement.text().c_str(), -1, &prepared, nullptr) != SQLITE_OK)
        throw_last_error(handle());
    return {prepared, sqlite3_finalize};
}

std::vector<std::string> SqliteFile::texts(const Sql& statement) const {
    const SqliteStatement prepared = prepare(statement);
    std::vector<std::string> values;
    while (step(prepared.get())) {
        const unsigned char* const text = sqlite3_column_text(prepared.get(), 0);
        values.emplace_back(text, text + sqlite3_column_bytes(prepared.get(), 0));
    }
    return values;
}

}  // namespace tidemark
