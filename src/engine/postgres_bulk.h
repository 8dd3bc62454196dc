#pragma once

#include <libpq-fe.h>

#include <string>

#include "engine/row_feed.h"

namespace tidemark {

// Connection::execute_fed. Each stream is read by a thread of its own, while the caller's writes.
std::int64_t feed_postgres(PGconn* session, const std::string& statement, RowFeed& feed);

}  // namespace tidemark
