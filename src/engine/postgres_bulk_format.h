#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/batch.h"

// PostgreSQL's binary COPY. Numbers in it are big-endian.
namespace tidemark {

// The signature, no flags and no extension.
constexpr std::string_view copy_header{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
constexpr std::string_view copy_trailer = "\377\377";

// PostgreSQL counts from the year 2000.
constexpr std::int32_t days_from_1970_to_2000 = 10'957;
constexpr std::int64_t microseconds_from_1970_to_2000 = days_from_1970_to_2000 * 86'400'000'000;

// A numeric is a count of digits in base 10,000, the power of the first, a sign, a decimal scale, and the digits.
constexpr int numeric_base = 10'000;
constexpr std::uint16_t numeric_negative = 0x4000;

constexpr std::array<Int128, 39> powers_of_ten = [] {
    std::array<Int128, 39> powers{1};
    for (std::size_t at = 1; at < powers.size(); ++at) powers[at] = powers[at - 1] * 10;
    return powers;
}();

// Appends the chunk's rows, each value as PostgreSQL's type for `type_of` its form. No form has dimensions.
void encode_copy_rows(duckdb_data_chunk chunk, const std::vector<Form>& forms, std::string& data);

}  // namespace tidemark
