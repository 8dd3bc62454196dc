#include "cli/text_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace tidemark {

void print_table(const std::vector<std::vector<std::string>>& rows, const std::set<std::size_t>& numbers) {
    const auto width_of = [](const std::string& text) {
        return static_cast<std::size_t>(std::count_if(
            text.begin(), text.end(), [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
    };
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], width_of(row[at]));
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t at = 0; at < row.size(); ++at) {
            const std::string padding(widths[at] - width_of(row[at]), ' ');
            line += (numbers.contains(at) ? padding + row[at] : row[at] + padding) + "  ";
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

}  // namespace tidemark
