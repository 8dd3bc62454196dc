#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>

#include "project/connection_settings.h"

namespace tidemark {

using PostgresSession = std::unique_ptr<PGconn, decltype(&PQfinish)>;

// Opens a UTF-8 session that prints no notices. Throws Unreachable, with a message that holds no password.
PostgresSession log_in(const PostgresSettings& settings, const std::string& session_name);

}  // namespace tidemark
