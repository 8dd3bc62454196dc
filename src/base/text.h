#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

// Letter case is ASCII only, so that nothing depends on the locale.
std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool same_name(std::string_view left, std::string_view right);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Where a character of UTF-8 text starts. Parsers count in characters, and errors carry bytes.
std::size_t byte_of_character(std::string_view text, std::size_t character);

// "1 row", "2,500 rows".
std::string counted(std::int64_t count, std::string_view noun);

// "did you mean 'x'?" for the candidate nearest to `typed`, or "" when none is near.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates);

// 16 hexadecimal digits. Warehouses store these, so the function must never change.
std::string digest(std::string_view text);
// The same 64 bits as a number.
std::int64_t digest_number(std::string_view text);

}  // namespace tidemark
