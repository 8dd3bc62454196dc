#include "sql/dialect.h"

#include "base/errors.h"

namespace tidemark {

Sql Dialect::float_to_decimal(const Sql& value, const Type& /*from*/, const Type& to) const {
    return cast(cast(value, Type::text()), to);
}

Sql Dialect::known_value_aggregate(bool /*first*/) const {
    throw Failure("this engine has no stand-in for IGNORE NULLS");
}

Sql Dialect::cast(const Sql& value, const Type& type) const {
    return sql("CAST({value} AS {type})", {{"value", value}, {"type", type_name(type)}});
}

Sql Dialect::null(const Type& type) const {
    return cast(sql("NULL"), type);
}

Sql Dialect::timestamp(Timestamp time) const {
    return cast(Sql::literal(format_timestamp(time)), Type::timestamp());
}

}  // namespace tidemark
