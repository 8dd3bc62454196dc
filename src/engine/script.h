#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace tidemark {

// Calls `run` for each statement in turn. The offset of a DatabaseError that it throws becomes one in `script`.
void for_each_statement(std::string_view script, const std::function<void(const std::string&, bool is_last)>& run);

// Where a character of UTF-8 text starts. Parsers count in characters, and errors carry bytes.
std::size_t byte_of_character(std::string_view text, std::size_t character);

}  // namespace tidemark
