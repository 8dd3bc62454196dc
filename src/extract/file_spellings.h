#pragma once

#include <cstdint>
#include <string>

#include "extract/file_part.h"

// The ways in which text files spell values, as DuckDB's SQL.
namespace tidemark {

// What is known of one value or, joined by OR, of a column: the readings that are ruled out, and what was seen.
using Evidence = std::int64_t;

// In order of preference.
namespace reading {
constexpr Evidence stated_date = 1 << 0;  // By `date_format`.
constexpr Evidence boolean = 1 << 1;
constexpr Evidence point_number = 1 << 2;
constexpr Evidence comma_number = 1 << 3;
constexpr Evidence plain_date = 1 << 4;  // The year comes first, or the month is a word.
constexpr Evidence day_first = 1 << 5;
constexpr Evidence month_first = 1 << 6;
constexpr Evidence short_year = 1 << 7;  // A date that only `date_format` can read.
constexpr Evidence time_of_day = 1 << 8;
constexpr Evidence numbers = point_number | comma_number;
constexpr Evidence dates = plain_date | day_first | month_first | short_year;
constexpr Evidence all = (1 << 9) - 1;
}  // namespace reading

namespace seen {
constexpr Evidence value = 1 << 9;
constexpr Evidence irregular = 1 << 10;    // A value that a plain cast would not read.
constexpr Evidence lone_point = 1 << 11;   // 1.234
constexpr Evidence lone_comma = 1 << 12;   // 1,234
constexpr Evidence long_number = 1 << 13;  // It may have more than `short_digits` before the separator.
constexpr Evidence huge_number = 1 << 14;  // It may not fit 64 bits.
constexpr Evidence clock = 1 << 15;
constexpr Evidence zone = 1 << 16;
constexpr Evidence no_zone = 1 << 17;
constexpr Evidence nested = 1 << 18;
// Bit `first_scale_bit + n` is a number with n digits after its separator.
constexpr int first_scale_bit = 20;
}  // namespace seen

constexpr int short_digits = 9;
constexpr int most_digits = 38;

// The Evidence of each value of the field, or NULL. The readings in `ruled_out` may go untried.
Sql evidence_of(const FileField& field, const FileOrigin& origin, Evidence ruled_out);

// A number as DuckDB spells it.
Sql plain_number(const Sql& text, Evidence reading, Evidence evidence);
// How many digits a plain number has before its point.
Sql whole_digits(const Sql& number);
// Something that casts to a date, a timestamp or a zoned one.
Sql plain_moment(const Sql& text, Evidence reading, Evidence evidence, const FileOrigin& origin);
// Without surrounding blanks, and NULL if nothing else is there.
Sql tidy(const Sql& text, Evidence evidence);

}  // namespace tidemark
