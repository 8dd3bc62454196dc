#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/connection.h"

namespace tidemark {

using PostgresResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

// `result` may be null, as it is when the connection broke.
DatabaseError error_of(PGconn* session, const PGresult* result, std::string_view statement);

std::vector<std::string> names_in(const PGresult* result);
void send_rows(const PGresult* result, RowSink& sink);

}  // namespace tidemark
