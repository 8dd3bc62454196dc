#pragma once

#include <optional>
#include <string>

#include "project/settings.h"

namespace tidemark {

// False, after an error, for a query or an expression that is nested too deeply to be parsed safely.
bool is_within_sql_limits(const Located& sql, Diagnostics& diagnostics);

// One SQL expression, without the comments and semicolon at its end, so that it can stand inside a statement.
// Nothing, after an error, if it would reach outside its place there: by a bracket, a quote, a comma or a semicolon.
std::optional<Located> checked_expression(Located sql, Diagnostics& diagnostics);

std::optional<Located> read_expression(const Settings& settings, const std::string& key);

// Also refuses a `${...}` other than the two ends of the window.
std::optional<Located> checked_batch_expression(std::optional<Located> sql, Diagnostics& diagnostics);

}  // namespace tidemark
