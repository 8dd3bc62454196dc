#pragma once

#include "extract/mysql_session.h"
#include "extract/source_database.h"

namespace tidemark {

// Leaves a new session in UTC, in a read-only transaction whose snapshot has been taken.
SourceClocks begin_mysql_snapshot(MySqlSession& session, const std::vector<const DatabaseOrigin*>& origins);

// The table's schema as a value, for a condition on information_schema.
Sql schema_value(const MySqlSession& session, const std::string& schema);

}  // namespace tidemark
