#pragma once

#include <string_view>

// What is known to give the same result on every run. All names are in lower case.
namespace tidemark {

// True for operators, and for those built-in functions whose result follows from their arguments.
bool is_repeatable_function(std::string_view name);

// A word such as CURRENT_DATE, which parses like a column.
bool is_session_value(std::string_view name);

// A string such as 'now', which a cast turns into the present time.
bool is_relative_time(std::string_view text);

}  // namespace tidemark
