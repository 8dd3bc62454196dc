#include "extract/postgres_session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "engine/postgres_bulk_format.h"
#include "engine/row_collector.h"
#include "engine/warehouse.h"
#include "plan/outside.h"

namespace tidemark {
namespace {

// Sessions of this name do not hold back the run's own safe clock.
PostgresSession reach(const PostgresSettings& settings) {
    try {
        return log_in(settings, fmt::format("tidemark run {}", getpid()));
    } catch (const Unreachable& error) {
        throw SourceLost(error.what());
    }
}

// A broken connection, a server that is stopping, or a standby that had to drop the snapshot.
bool means_lost(const char* code) {
    const std::string_view state = code == nullptr ? "08" : code;
    return state.starts_with("08") || state.starts_with("57P") || state == "40001";
}

}  // namespace

SourceSession::SourceSession(const PostgresSettings& settings) : session_(reach(settings)) {}

PostgresResult SourceSession::checked(PGresult* answer, std::string_view statement) {
    PostgresResult result(answer, PQclear);
    if (PQresultStatus(answer) != PGRES_FATAL_ERROR) return result;
    const DatabaseError error = error_of(session_.get(), answer, statement);
    if (PQstatus(session_.get()) != CONNECTION_OK || means_lost(PQresultErrorField(answer, PG_DIAG_SQLSTATE))) {
        throw SourceLost(fmt::format("the connection to the source was lost: {}", error.what()));
    }
    throw DatabaseError(error);
}

// In the extended protocol the server refuses a second statement, so none can end the read-only transaction.
PostgresResult SourceSession::send(const Sql& statement) {
    const std::string text = statement.text();
    return checked(PQexecParams(session_.get(), text.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0), text);
}

void SourceSession::execute(const Sql& statements) {
    checked(PQexec(session_.get(), statements.text().c_str()));
}

std::vector<Row> SourceSession::query(const Sql& query) {
    RowCollector collector;
    send_rows(send(query).get(), collector);
    return std::move(collector.result.rows);
}

PostgresResult SourceSession::describe(const Sql& query) {
    const std::string text = query.text();
    checked(PQprepare(session_.get(), "", text.c_str(), 0, nullptr), text);
    return checked(PQdescribePrepared(session_.get(), ""));
}

void SourceSession::begin_copy(const Sql& query) {
    send(sql("COPY ({query}) TO STDOUT (FORMAT binary)", {{"query", query}}));
    is_copying_ = awaits_header_ = true;
}

bool SourceSession::receive() {
    char* data = nullptr;
    const int size = PQgetCopyData(session_.get(), &data, 0);
    buffer_.reset(data);
    is_copying_ = size > 0;
    message_ = is_copying_ ? std::string_view(data, static_cast<std::size_t>(size)) : std::string_view();
    return is_copying_;
}

void SourceSession::discard_results() {
    while (PQstatus(session_.get()) == CONNECTION_OK && PostgresResult(PQgetResult(session_.get()), PQclear)) {
    }
}

// The server sends one message for each row. The header comes with the first, and the trailer is the last.
std::optional<std::string_view> SourceSession::copied_row() {
    while (receive()) {
        if (std::exchange(awaits_header_, false) && message_.starts_with(copy_header)) {
            message_.remove_prefix(copy_header.size());
        }
        if (!message_.empty() && message_ != copy_trailer) return message_;
    }
    PGresult* outcome = PQstatus(session_.get()) == CONNECTION_OK ? PQgetResult(session_.get()) : nullptr;
    discard_results();
    checked(outcome);
    return std::nullopt;
}

bool SourceSession::recover(const char* savepoint) noexcept {
    if (is_copying_) {
        canceller_of(session_.get())();
        while (receive()) {
        }
        discard_results();
    }
    if (PQtransactionStatus(session_.get()) == PQTRANS_INERROR) {
        PQclear(PQexec(session_.get(), fmt::format("ROLLBACK TO {}", savepoint).c_str()));
    }
    return PQtransactionStatus(session_.get()) == PQTRANS_INTRANS;
}

}  // namespace tidemark
