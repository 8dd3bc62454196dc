#pragma once

#include <string>
#include <vector>

#include "sql/sql.h"

// What Tidemark's own sessions on PostgreSQL have in common with its scripts.
namespace tidemark {

// Several statements, which fix the time zone and the text forms of values.
Sql postgres_session_settings(const std::string& timezone);

Sql advisory_lock_key(const std::string& name);
// A query that calls `function` with the key of each name, in an order that all callers share.
Sql for_advisory_locks(const Sql& function, std::vector<std::string> names);

}  // namespace tidemark
