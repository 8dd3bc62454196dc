#pragma once

#include <vector>

#include "extract/postgres_session.h"
#include "extract/source_database.h"

// PostgreSQL's types as a warehouse has them. A column's `source_type` is the name in pg_type of its base type, or of
// its elements' with `[]` for each dimension. The name is empty for a type that not every server has.
namespace tidemark {

std::vector<SourceColumn> describe_postgres_query(SourceSession& session, const Sql& query, bool for_postgres);

// SourceDatabase::form_for.
Form postgres_form(const SourceColumn& column, const Type& wanted);

// The field's value, as the type that `decode_copy_row` expects for its form.
Sql value_to_decode(const SourceField& field);
// The field's value, as its column's type in a PostgreSQL warehouse.
Sql value_to_pass(const SourceField& field);

}  // namespace tidemark
