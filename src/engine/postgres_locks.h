#pragma once

#include "engine/connection.h"

namespace tidemark {

// Connection::lock and Connection::unlock, as advisory locks of the session.
void take_advisory_locks(Connection& connection, const std::vector<std::string>& names,
                         std::chrono::milliseconds patience);
void release_advisory_locks(Connection& connection, const std::vector<std::string>& names);

// Connection::confirm_locks. `token` is a name that only the session with the locks ever takes.
void confirm_advisory_locks(Connection& connection, const std::string& token);

}  // namespace tidemark
