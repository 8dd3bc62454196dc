#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

Timestamp clock_now();

// Reads an ISO 8601 date, or a date and time with `T` or a space between them and optional seconds, fraction and
// offset (`Z`, `+02`, `+02:00`). Without an offset the time is UTC.
std::optional<Timestamp> parse_timestamp(std::string_view text);

// "2024-01-31 10:00:00", with six digits of fraction when there is one.
std::string format_timestamp(Timestamp time);

// A length such as "3 days", "90m" or "1 month". A bare number has the unit `Count`: steps of an integer.
struct Interval {
    enum class Unit { Count, Second, Minute, Hour, Day, Week, Month, Year };
    std::int64_t amount = 0;
    Unit unit = Unit::Count;
};

// Nothing for a negative length, an unknown unit, or more than 10,000 years.
std::optional<Interval> parse_interval(std::string_view text);

// "3 days", "1 hour", "100".
std::string format_interval(Interval interval);

// A month counts as 30 days and a year as 365. A bare number counts as seconds.
std::chrono::seconds approximate_length(Interval interval);

}  // namespace tidemark
