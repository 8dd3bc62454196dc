#include "base/text.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <numeric>

namespace tidemark {
namespace {

char lower_letter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// Two swapped neighbours count as one edit, since that is the commonest slip in typing.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> earlier(to.size() + 1);
    std::vector<std::size_t> previous(to.size() + 1);
    std::vector<std::size_t> current(to.size() + 1);
    std::iota(current.begin(), current.end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        earlier.swap(previous);
        previous.swap(current);
        current[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
            current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                current[j] = std::min(current[j], earlier[j - 2] + 1);
            }
        }
    }
    return current.back();
}

}  // namespace

std::string lower(std::string_view text) {
    std::string result(text);
    std::transform(result.begin(), result.end(), result.begin(), lower_letter);
    return result;
}

std::string upper(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
    return result;
}

bool same_name(std::string_view left, std::string_view right) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [](char one, char other) { return lower_letter(one) == lower_letter(other); });
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.emplace_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.emplace_back(text);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string result;
    for (const std::string& part : parts) {
        if (&part != parts.data()) result += separator;
        result += part;
    }
    return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::size_t byte_of_character(std::string_view text, std::size_t character) {
    for (std::size_t byte = 0; byte < text.size(); ++byte) {
        const bool continues_character = (static_cast<unsigned char>(text[byte]) & 0xC0U) == 0x80U;
        if (!continues_character && character-- == 0) return byte;
    }
    return text.size();
}

std::string counted(std::int64_t count, std::string_view noun) {
    std::string digits = std::to_string(count);
    for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
    return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates) {
    const std::string wanted = lower(typed);
    std::size_t best = std::max<std::size_t>(2, wanted.size() / 3) + 1;
    const std::string* nearest = nullptr;
    for (const std::string& candidate : candidates) {
        const std::size_t distance = edit_distance(wanted, lower(candidate));
        if (distance < best && distance < std::max(wanted.size(), candidate.size())) {
            best = distance;
            nearest = &candidate;
        }
    }
    return nearest == nullptr ? "" : fmt::format("did you mean '{}'?", *nearest);
}

std::string digest(std::string_view text) {
    return fmt::format("{:016x}", static_cast<std::uint64_t>(digest_number(text)));
}

std::int64_t digest_number(std::string_view text) {
    return static_cast<std::int64_t>(XXH3_64bits(text.data(), text.size()));
}

}  // namespace tidemark
