#include "extract/mysql_types.h"

#include <algorithm>

namespace tidemark {
namespace {

using Kind = Type::Kind;

constexpr unsigned binary_character_set = 63;
constexpr int most_duckdb_digits = 38;

// The narrowest integer for a value of so many bits, its sign included.
Type integer_for(unsigned long bits, bool for_postgres) {
    if (bits <= 16) return Type::integer(16);
    if (bits <= 32) return Type::integer(32);
    if (bits <= 64) return Type::integer(64);
    return for_postgres ? Type::decimal(20, 0) : Type{Kind::Integer, 64, 0, true};
}

// A decimal's length counts its point and its sign.
Type decimal_for(const MYSQL_FIELD& field, int sign_length, bool for_postgres) {
    const auto scale = static_cast<int>(field.decimals);
    const int digits = std::max({static_cast<int>(field.length) - (scale > 0 ? 1 : 0) - sign_length, scale, 1});
    return for_postgres || digits <= most_duckdb_digits ? Type::decimal(digits, scale) : Type::text();
}

std::string_view attribute_of(const MYSQL_FIELD& field, mariadb_field_attr_t attribute) {
    MARIADB_CONST_STRING value{};
    mariadb_field_attr(&value, &field, attribute);
    return {value.str, value.length};
}

// MariaDB sends its JSON and UUID as strings, and names them apart.
Type string_for(const MYSQL_FIELD& field) {
    if (attribute_of(field, MARIADB_FIELD_ATTR_FORMAT_NAME) == "json") return {Kind::Json};
    if (attribute_of(field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME) == "uuid") return {Kind::Uuid};
    return field.charsetnr == binary_character_set ? Type{Kind::Bytes} : Type::text();
}

}  // namespace

Type warehouse_type_of(const MYSQL_FIELD& field, bool for_postgres) {
    const int unsigned_bit = (field.flags & UNSIGNED_FLAG) != 0 ? 1 : 0;
    switch (field.type) {
        case MYSQL_TYPE_TINY:
        case MYSQL_TYPE_YEAR:
            return Type::integer(16);
        case MYSQL_TYPE_SHORT:
            return integer_for(16 + unsigned_bit, for_postgres);
        case MYSQL_TYPE_INT24:
            return Type::integer(32);
        case MYSQL_TYPE_LONG:
            return integer_for(32 + unsigned_bit, for_postgres);
        case MYSQL_TYPE_LONGLONG:
            return integer_for(64 + unsigned_bit, for_postgres);
        case MYSQL_TYPE_BIT:
            return integer_for(field.length + 1, for_postgres);
        case MYSQL_TYPE_DECIMAL:
        case MYSQL_TYPE_NEWDECIMAL:
            return decimal_for(field, 1 - unsigned_bit, for_postgres);
        case MYSQL_TYPE_FLOAT:
            return Type::floating(32);
        case MYSQL_TYPE_DOUBLE:
            return Type::floating(64);
        case MYSQL_TYPE_DATE:
        case MYSQL_TYPE_NEWDATE:
            return Type::date();
        case MYSQL_TYPE_DATETIME:
            return Type::timestamp();
        case MYSQL_TYPE_TIMESTAMP:
            return Type::zoned_timestamp();
        case MYSQL_TYPE_TIME:
            return parse_type(for_postgres ? "interval" : "INTERVAL");
        case MYSQL_TYPE_JSON:
            return {Kind::Json};
        case MYSQL_TYPE_NULL:
            return Type::text();
        default:
            return string_for(field);
    }
}

}  // namespace tidemark
