#pragma once

#include <optional>
#include <string_view>

#include "base/cancellation.h"
#include "engine/postgres_login.h"
#include "engine/postgres_result.h"

namespace tidemark {

// One connection to a PostgreSQL source. Throws SourceLost if it breaks, and DatabaseError if the server refuses.
class SourceSession {
public:
    explicit SourceSession(const PostgresSettings& settings);

    [[nodiscard]] int server_version() const { return PQserverVersion(session_.get()); }

    // Several statements, which hold none of the user's SQL.
    void execute(const Sql& statements);
    std::vector<Row> query(const Sql& query);
    // A result with the query's columns and no rows.
    PostgresResult describe(const Sql& query);

    void begin_copy(const Sql& query);
    // The next row in the binary format, which lasts until the next call. Nothing once the COPY has ended.
    std::optional<std::string_view> copied_row();

    // Ends an unfinished COPY, and goes back to `savepoint` if the transaction has failed. False if the session is
    // lost.
    bool recover(const char* savepoint) noexcept;

private:
    PostgresResult checked(PGresult* answer, std::string_view statement = "");
    PostgresResult send(const Sql& statement);
    bool receive();
    void discard_results();

    PostgresSession session_;
    OnCancel stop_{canceller_of(session_.get())};
    std::unique_ptr<char, decltype(&PQfreemem)> buffer_{nullptr, PQfreemem};
    std::string_view message_;
    bool is_copying_ = false;
    bool awaits_header_ = false;
};

}  // namespace tidemark
