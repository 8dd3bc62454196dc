#include "extract/decimal_text.h"

#include <algorithm>
#include <utility>

namespace tidemark {

std::optional<Int128> scaled_decimal(std::string_view text, const Form& form) {
    const bool is_negative = text.starts_with('-');
    if (is_negative) text.remove_prefix(1);
    if (text.empty() || text == ".") return std::nullopt;
    const std::size_t point = std::min(text.find('.'), text.size());
    std::string_view whole = text.substr(0, point);
    std::string_view fraction = text.substr(std::min(point + 1, text.size()));
    while (whole.starts_with('0')) whole.remove_prefix(1);
    while (fraction.ends_with('0')) fraction.remove_suffix(1);
    if (std::cmp_greater(whole.size(), form.precision - form.scale) || std::cmp_greater(fraction.size(), form.scale))
        return std::nullopt;

    Int128 scaled = 0;
    for (const std::string_view digits : {whole, fraction}) {
        for (const char digit : digits) {
            if (digit < '0' || digit > '9') return std::nullopt;
            scaled = scaled * 10 + (digit - '0');
        }
    }
    for (auto places = static_cast<int>(fraction.size()); places < form.scale; ++places) scaled *= 10;
    return is_negative ? -scaled : scaled;
}

}  // namespace tidemark
