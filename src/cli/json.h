#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace tidemark {

using Json = nlohmann::ordered_json;

// Writes a command's result to standard output, on one line.
inline void print(const Json& result) {
    std::cout << result.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace tidemark
