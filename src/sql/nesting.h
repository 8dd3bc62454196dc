#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/tokens.h"

namespace tidemark {

struct TooDeep {
    Token token;  // Where the limit is passed.
    std::string message;
    std::string fix;
};

// Parsers and the readers of their trees recurse, so SQL must pass this first. It takes one pass over any text.
std::optional<TooDeep> find_too_deep(std::string_view sql);

}  // namespace tidemark
