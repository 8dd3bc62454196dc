#include "project/url.h"

#include <charconv>

#include "base/text.h"

namespace tidemark {
namespace {

// Removes the first `separator` and what follows it from `text`, and returns what followed.
std::string cut_after(std::string& text, char separator, std::size_t from = 0) {
    const std::size_t at = text.find(separator, from);
    if (at == std::string::npos) return "";
    std::string tail = text.substr(at + 1);
    text.erase(at);
    return tail;
}

std::string decoded(std::string text) {
    constexpr int hexadecimal = 16;
    for (std::size_t at = text.find('%'); at != std::string::npos && at + 2 < text.size();
         at = text.find('%', at + 1)) {
        const char* const digits = text.data() + at + 1;
        unsigned char byte = 0;
        if (std::from_chars(digits, digits + 2, byte, hexadecimal).ptr == digits + 2)
            text.replace(at, 3, 1, static_cast<char>(byte));
    }
    return text;
}

}  // namespace

UrlParts parts_of_url(std::string url) {
    UrlParts parts;
    if (url.empty()) return parts;
    url.erase(0, url.find("://") + 3);
    const std::string query = cut_after(url, '?');
    parts["dbname"] = cut_after(url, '/');
    if (url.find('@') != std::string::npos) {
        std::string server = cut_after(url, '@', url.rfind('@'));
        parts["password"] = cut_after(url, ':');
        parts["user"] = url;
        url = std::move(server);
    }
    const bool is_ipv6 = url.starts_with('[');
    parts["port"] = cut_after(url, ':', is_ipv6 ? url.find(']') : 0);
    parts["host"] = is_ipv6 ? url.substr(1, url.size() - 2) : url;
    for (std::string name : split(query, '&')) {
        const std::string value = cut_after(name, '=');
        if (!name.empty()) parts[name] = value;
    }
    for (auto& [name, value] : parts) value = decoded(value);
    return parts;
}

}  // namespace tidemark
