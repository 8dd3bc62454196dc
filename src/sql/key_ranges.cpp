#include "sql/key_ranges.h"

namespace tidemark {

bool has_portable_text(const Type& type) {
    return type.is_whole_number() || type.is_time() || type.kind == Type::Kind::Text || type.kind == Type::Kind::Uuid;
}

Sql key_number(const RangeFunctions& functions, const std::vector<TypedValue>& key) {
    if (key.size() == 1 && key.front().type.kind == Type::Kind::Integer &&
        holds_all(Type::integer(), key.front().type)) {
        return functions.widen(key.front().value);
    }
    return functions.md5_number(each(key, [&](const TypedValue& part) {
        // A text could hold the separator, and so pass for the end of its part.
        if (key.size() > 1 && part.type.kind == Type::Kind::Text) return functions.md5_number({part.value});
        return part.type.is_time() ? functions.microseconds(part.value, part.type) : part.value;
    }));
}

// Arithmetic modulo a prime, since every engine has it and it costs a tenth of MD5. The products keep one row's gain
// from cancelling another's loss, and stay within 63 bits.
Sql range_digests(const RangeFunctions& functions, const std::vector<TypedValue>& key, const TypedValue& cursor,
                  const Sql& width, const Sql& from) {
    const Sql moment = cursor.type.is_time() ? functions.microseconds(cursor.value, cursor.type) : cursor.value;
    return sql(R"(
        SELECT {range} AS _tm_range, count(*) AS _tm_rows,
               {digest} AS _tm_digest
        FROM (
            SELECT _tm_number, (_tm_number % 2147483629 * 48271 + _tm_moment * 69621 + 1013904223) % 2147483647 AS _tm_mixed
            FROM (
                SELECT {number} AS _tm_number, coalesce({moment}, 2147483629) AS _tm_moment
                {from}
                {fence}
            ) AS numbered
        ) AS mixed
        GROUP BY 1)",
               {{"range", functions.divide(sql("_tm_number"), width)},
                {"digest", functions.widen(sql("sum(_tm_mixed * _tm_mixed % 2147483647 * _tm_mixed % 2147483587)"))},
                {"number", key_number(functions, key)},
                {"moment", functions.widen(sql("{moment} % 2147483629", {{"moment", moment}}))},
                {"from", from},
                {"fence", functions.fence()}});
}

}  // namespace tidemark
