#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace tidemark {

// Calls `run` for each statement in turn. The offset of a DatabaseError that it throws becomes one in `script`.
void for_each_statement(std::string_view script, const std::function<void(const std::string&, bool is_last)>& run);

}  // namespace tidemark
