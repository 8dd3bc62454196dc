#include "engine/postgres_result.h"

#include "base/text.h"

namespace tidemark {

DatabaseError error_of(PGconn* session, const PGresult* result, std::string_view statement) {
    const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (primary == nullptr) return DatabaseError(std::string(trim(PQerrorMessage(session))));
    std::string message = primary;
    for (const char field : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
        if (const char* more = PQresultErrorField(result, field)) message.append("\n").append(more);
    }
    const char* position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    std::optional<std::size_t> offset;
    if (position != nullptr) offset = byte_of_character(statement, std::stoull(position) - 1);
    // Class 22 is the data exceptions, and P0001 is what our own `fail` raises.
    const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const std::string_view state = code == nullptr ? "" : code;
    const bool about_a_value = state.starts_with("22") || state == "P0001";
    return DatabaseError(message, offset, about_a_value ? DatabaseError::Cause::Value : DatabaseError::Cause::Other);
}

std::vector<std::string> names_in(const PGresult* result) {
    std::vector<std::string> names;
    for (int column = 0; column < PQnfields(result); ++column) names.emplace_back(PQfname(result, column));
    return names;
}

void send_rows(const PGresult* result, RowSink& sink) {
    for (int row = 0; row < PQntuples(result); ++row) {
        Row values;
        for (int column = 0; column < PQnfields(result); ++column) {
            values.push_back(PQgetisnull(result, row, column) != 0 ? Value() : PQgetvalue(result, row, column));
        }
        sink.row(values);
    }
}

}  // namespace tidemark
