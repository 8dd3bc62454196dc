#pragma once

#include <libpq-fe.h>

#include <functional>
#include <memory>
#include <string>

#include "project/connection_settings.h"

namespace tidemark {

using PostgresSession = std::unique_ptr<PGconn, decltype(&PQfinish)>;

// Opens a UTF-8 session that prints no notices. Throws Unreachable, with a message that holds no password.
PostgresSession log_in(const PostgresSettings& settings, const std::string& session_name);

// What asks the server, from any thread, to cancel the statement that the session is running.
std::function<void()> canceller_of(PGconn* session);

}  // namespace tidemark
