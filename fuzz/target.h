#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tidemark {

// Each target defines this. It stops at an assertion if the code under test breaks its contract.
void try_input(std::string_view input);

}  // namespace tidemark
