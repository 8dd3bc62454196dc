#pragma once

#include <cstdint>
#include <vector>

#include "sql/type.h"

// Reconciling an extracted table compares a count and a digest for each range of keys, which the source and the
// warehouse work out alike. Should they ever disagree, rows are read again needlessly, and none is lost.
namespace tidemark {

// The few things that engines spell differently. Each passes NULL through.
class RangeFunctions {
public:
    virtual ~RangeFunctions() = default;
    // A date or a timestamp as a 64-bit count of microseconds from 1970, in UTC if it has a zone. NULL if infinite.
    [[nodiscard]] virtual Sql microseconds(const Sql& time, const Type& type) const = 0;
    // The first 15 hexadecimal digits of the MD5 of the values' UTF-8 texts joined by `|`, as a 64-bit integer.
    [[nodiscard]] virtual Sql md5_number(const std::vector<Sql>& values) const = 0;
    // Rounds towards zero.
    [[nodiscard]] virtual Sql divide(const Sql& number, const Sql& divisor) const = 0;
    // A whole number as a signed 64-bit one, so that arithmetic on it does not overflow a narrower type.
    [[nodiscard]] virtual Sql widen(const Sql& number) const = 0;
    // Ends a subquery so that its columns are computed once, however often they are used. May be empty.
    [[nodiscard]] virtual Sql fence() const { return {}; }
};

struct TypedValue {
    Sql value;
    Type type;
};

// Whether all engines write a key's part of this type as the same text.
bool has_portable_text(const Type& type);

// A 64-bit number for a key: an integer itself, or else a hash.
Sql key_number(const RangeFunctions& functions, const std::vector<TypedValue>& key);

// A query of `_tm_range`, `_tm_rows` and `_tm_digest`, which fit 64 bits. `from` is the query's FROM and WHERE. A
// key's range is its number divided by `width`.
Sql range_digests(const RangeFunctions& functions, const std::vector<TypedValue>& key, const TypedValue& cursor,
                  const Sql& width, const Sql& from);

}  // namespace tidemark
