#include "extract/file_types.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "extract/file_spellings.h"
#include "sql/conversion.h"

namespace tidemark {
namespace {

using Kind = Type::Kind;

constexpr int bigint_digits = 19;
constexpr int microsecond_digits = 6;

const Dialect& duckdb() {
    static const std::unique_ptr<Dialect> dialect = duckdb_dialect(Runner::Client);
    return *dialect;
}

bool is_exact_number(const Type& type) {
    return type.kind == Kind::Integer || type.kind == Kind::Decimal;
}

int whole_digits_of(const Type& number) {
    if (number.kind == Kind::Decimal) return number.precision - number.scale;
    return static_cast<int>(std::ceil((number.precision - (number.is_unsigned ? 0 : 1)) * std::log10(2)));
}

bool is_nested(const Type& type) {
    const std::string name = lower(type.spelling);
    return name.ends_with(']') || name.starts_with("struct") || name.starts_with("map") || name.starts_with("union");
}

}  // namespace

Sql duckdb_cast(const Sql& value, const Type& type) {
    return duckdb().cast(value, type);
}

// Room for any BIGINT lets a later file widen a column of whole numbers. Long fractions are floats, which grow to the
// right instead.
Type exact_number(int whole_digits, int scale) {
    if (std::max(whole_digits, 0) + scale > most_digits) return Type::text();
    const int room = scale <= short_digits ? bigint_digits : short_digits;
    return Type::decimal(std::min(std::max(whole_digits, room) + scale, most_digits), scale);
}

Type common_type(const Type& left, const Type& right) {
    if (same_type(duckdb(), left, right) || holds_all(left, right)) return left;
    if (holds_all(right, left)) return right;
    if (is_exact_number(left) && is_exact_number(right)) {
        return exact_number(std::max(whole_digits_of(left), whole_digits_of(right)), std::max(left.scale, right.scale));
    }
    const auto is_json = [](const Type& type) { return type.kind == Kind::Json || is_nested(type); };
    return is_json(left) || is_json(right) ? Type{Kind::Json} : Type::text();
}

Type portable_type(const Type& type) {
    if (is_nested(type)) return {Kind::Json};
    switch (type.kind) {
        case Kind::Integer:
            for (const int bits : {16, 32, 64}) {
                if (holds_all(Type::integer(bits), type)) return Type::integer(bits);
            }
            return exact_number(whole_digits_of(type), 0);
        case Kind::Decimal:
            return type.precision == 0 || type.precision > most_digits ? Type::text()
                                                                       : Type::decimal(type.precision, type.scale);
        case Kind::Timestamp:
            return type.precision > microsecond_digits ? Type::text() : Type::timestamp();
        case Kind::Other:
            return same_name(type.spelling, "interval") ? parse_type("interval") : Type::text();
        default:
            return {type.kind, type.precision};
    }
}

}  // namespace tidemark
