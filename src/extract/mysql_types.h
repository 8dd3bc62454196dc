#pragma once

#include <mariadb/mysql.h>

#include "sql/type.h"

namespace tidemark {

// The warehouse's type that holds all the values of a result's column.
Type warehouse_type_of(const MYSQL_FIELD& field, bool for_postgres);

}  // namespace tidemark
