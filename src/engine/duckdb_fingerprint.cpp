#include "engine/duckdb_fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>

#include "base/duckdb_handle.h"
#include "base/errors.h"
#include "engine/duckdb_vector.h"

namespace tidemark {
namespace {

// One per row. Each value is hashed with the hash of the values before it as the seed.
using Hashes = std::span<std::uint64_t>;

constexpr std::uint64_t first_seed = 0x9e3779b97f4a7c15;
constexpr std::uint64_t null_seed = 0xd1b54a32d192ed03;

template <typename Plain>
std::uint64_t hash_plain(const Plain& value, std::uint64_t seed) {
    return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

std::uint64_t hash_text(std::string_view text, std::uint64_t seed) {
    return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

// Flattened so that XXH3's choice by length is made at compile time.
template <typename HashRow>
[[gnu::flatten]] void mix(DuckDbVector column, Hashes hashes, HashRow hash_row) {
    for (idx_t row = 0; row < hashes.size(); ++row) {
        hashes[row] = column.is_null(row) ? hash_plain(hashes[row], null_seed) : hash_row(row, hashes[row]);
    }
}

// Narrow numbers are hashed as 64 bits, so that widening a column keeps its fingerprints.
template <typename Stored, typename Hashed = std::int64_t>
void mix_plain(DuckDbVector column, Hashes hashes) {
    mix(column, hashes, [column](idx_t row, std::uint64_t seed) {
        return hash_plain(static_cast<Hashed>(column.at<Stored>(row)), seed);
    });
}

template <typename Stored>
void mix_float(DuckDbVector column, Hashes hashes) {
    mix(column, hashes, [column](idx_t row, std::uint64_t seed) {
        const double value = column.at<Stored>(row);
        // Adding zero turns -0.0 into 0.0.
        return hash_plain(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0, seed);
    });
}

// By label, since an enum that is created again may number its labels differently.
template <typename Index>
void mix_labels(DuckDbVector column, Hashes hashes, duckdb_logical_type type) {
    mix(column, hashes, [&](idx_t row, std::uint64_t seed) {
        const std::unique_ptr<char, void (*)(void*)> label(duckdb_enum_dictionary_value(type, column.at<Index>(row)),
                                                           duckdb_free);
        return hash_text(label.get(), seed);
    });
}

void mix_enum(DuckDbVector column, Hashes hashes, duckdb_logical_type type) {
    switch (duckdb_enum_internal_type(type)) {
        case DUCKDB_TYPE_UTINYINT:
            return mix_labels<std::uint8_t>(column, hashes, type);
        case DUCKDB_TYPE_USMALLINT:
            return mix_labels<std::uint16_t>(column, hashes, type);
        default:
            return mix_labels<std::uint32_t>(column, hashes, type);
    }
}

void mix_column(duckdb_vector vector, Hashes hashes) {
    const DuckDbType type(duckdb_vector_get_column_type(vector));
    const DuckDbVector column(vector);
    const duckdb_type id = duckdb_get_type_id(type.get());
    switch (id == DUCKDB_TYPE_DECIMAL ? duckdb_decimal_internal_type(type.get()) : id) {
        case DUCKDB_TYPE_BOOLEAN:
        case DUCKDB_TYPE_UTINYINT:
            return mix_plain<std::uint8_t>(column, hashes);
        case DUCKDB_TYPE_USMALLINT:
            return mix_plain<std::uint16_t>(column, hashes);
        case DUCKDB_TYPE_UINTEGER:
            return mix_plain<std::uint32_t>(column, hashes);
        case DUCKDB_TYPE_TINYINT:
            return mix_plain<std::int8_t>(column, hashes);
        case DUCKDB_TYPE_SMALLINT:
            return mix_plain<std::int16_t>(column, hashes);
        case DUCKDB_TYPE_INTEGER:
        case DUCKDB_TYPE_DATE:
        case DUCKDB_TYPE_SQLNULL:
            return mix_plain<std::int32_t>(column, hashes);
        case DUCKDB_TYPE_BIGINT:
        case DUCKDB_TYPE_UBIGINT:
        case DUCKDB_TYPE_TIME:
        case DUCKDB_TYPE_TIME_NS:
        case DUCKDB_TYPE_TIME_TZ:
        case DUCKDB_TYPE_TIMESTAMP:
        case DUCKDB_TYPE_TIMESTAMP_S:
        case DUCKDB_TYPE_TIMESTAMP_MS:
        case DUCKDB_TYPE_TIMESTAMP_NS:
        case DUCKDB_TYPE_TIMESTAMP_TZ:
            return mix_plain<std::int64_t>(column, hashes);
        case DUCKDB_TYPE_HUGEINT:
        case DUCKDB_TYPE_UHUGEINT:
        case DUCKDB_TYPE_UUID:
            return mix_plain<duckdb_hugeint, duckdb_hugeint>(column, hashes);
        case DUCKDB_TYPE_INTERVAL:
            return mix_plain<duckdb_interval, duckdb_interval>(column, hashes);
        case DUCKDB_TYPE_FLOAT:
            return mix_float<float>(column, hashes);
        case DUCKDB_TYPE_DOUBLE:
            return mix_float<double>(column, hashes);
        case DUCKDB_TYPE_VARCHAR:
        case DUCKDB_TYPE_BLOB:
        case DUCKDB_TYPE_BIT:
        case DUCKDB_TYPE_BIGNUM:
            return mix(column, hashes,
                       [column](idx_t row, std::uint64_t seed) { return hash_text(column.text(row), seed); });
        case DUCKDB_TYPE_ENUM:
            return mix_enum(column, hashes, type.get());
        default:
            throw Failure("tidemark_fingerprint takes no nested types: cast the value to VARCHAR");
    }
}

void fingerprint(duckdb_function_info call, duckdb_data_chunk input, duckdb_vector output) {
    const Hashes hashes(static_cast<std::uint64_t*>(duckdb_vector_get_data(output)), duckdb_data_chunk_get_size(input));
    std::fill(hashes.begin(), hashes.end(), first_seed);
    try {
        for (idx_t column = 0; column < duckdb_data_chunk_get_column_count(input); ++column) {
            mix_column(duckdb_data_chunk_get_vector(input, column), hashes);
        }
    } catch (const Failure& failure) {
        duckdb_scalar_function_set_error(call, failure.what());
    }
}

}  // namespace

void register_fingerprint(duckdb_connection session) {
    const DuckDbHandle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
        duckdb_create_scalar_function());
    duckdb_scalar_function_set_name(function.get(), "tidemark_fingerprint");
    duckdb_scalar_function_set_varargs(function.get(), DuckDbType(duckdb_create_logical_type(DUCKDB_TYPE_ANY)).get());
    duckdb_scalar_function_set_return_type(function.get(),
                                           DuckDbType(duckdb_create_logical_type(DUCKDB_TYPE_UBIGINT)).get());
    duckdb_scalar_function_set_special_handling(function.get());
    duckdb_scalar_function_set_function(function.get(), fingerprint);
    if (duckdb_register_scalar_function(session, function.get()) == DuckDBError) {
        throw Failure("DuckDB refused the function tidemark_fingerprint");
    }
}

}  // namespace tidemark
