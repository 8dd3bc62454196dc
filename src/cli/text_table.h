#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace tidemark {

// Writes aligned columns to standard output. The first row is the heading, and `numbers` are set to the right.
void print_table(const std::vector<std::vector<std::string>>& rows, const std::set<std::size_t>& numbers = {});

}  // namespace tidemark
