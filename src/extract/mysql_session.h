#pragma once

#include <mariadb/mysql.h>

#include <memory>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/errors.h"
#include "project/connection_settings.h"
#include "sql/sql.h"

namespace tidemark {

// The server refused a statement, and the connection is still sound.
class MySqlError : public Failure {
public:
    MySqlError(unsigned code, const std::string& message) : Failure(message), code_(code) {}
    [[nodiscard]] unsigned code() const { return code_; }

private:
    unsigned code_;
};

using MySqlStatement = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;
using MySqlResult = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;

// Throws the statement's last error, as SourceLost if trying again may help, and else as MySqlError.
[[noreturn]] void throw_error_of(MYSQL_STMT* statement);

// A connection to MySQL or MariaDB, in utf8mb4 and with TLS as `sslmode` says. Errors are thrown as above.
class MySqlSession {
public:
    using Row = std::vector<std::string>;  // NULL is empty.

    explicit MySqlSession(const MySqlSettings& settings);

    // For statements with few rows, or none.
    std::vector<Row> run(const Sql& statement);
    MySqlStatement prepare(const Sql& query);
    // Whether a backslash escapes depends on the server's `sql_mode`.
    [[nodiscard]] Sql literal(const std::string& text) const;

private:
    [[noreturn]] void throw_last_error() const;

    std::unique_ptr<MYSQL, decltype(&mysql_close)> handle_;
    std::unique_ptr<OnCancel> stop_;
};

}  // namespace tidemark
