#include "project/environment.h"

#include <fmt/core.h>

#include <cstdlib>

namespace tidemark {
namespace {

std::string filled_in(const Located& value, Diagnostics& diagnostics) {
    const std::string& text = value.text;
    std::string filled;
    std::size_t done = 0;
    for (std::size_t open = text.find("${"); open != std::string::npos; open = text.find("${", done)) {
        const std::size_t close = text.find('}', open);
        if (close == std::string::npos) break;
        const std::string inside = text.substr(open + 2, close - open - 2);
        const std::size_t fallback = inside.find(":-");
        const std::string name = inside.substr(0, fallback);
        const char* const set = std::getenv(name.c_str());
        filled += text.substr(done, open - done);
        done = close + 1;
        if (fallback != std::string::npos && (set == nullptr || *set == '\0')) {
            filled += inside.substr(fallback + 2);
        } else if (set != nullptr) {
            filled += set;
        } else {
            // A mistyped default, as in ${NAME:secret}, may be a password.
            const std::string shown = name.substr(0, name.find_first_of(":-= "));
            diagnostics.error(value.part(open, done - open),
                              fmt::format("the environment variable {} is not set", shown),
                              fmt::format("set it, or give a default: ${{{}:-value}}", shown));
        }
    }
    return filled + text.substr(done);
}

}  // namespace

Yaml with_environment(const YamlNode& fields, Diagnostics& diagnostics) {
    auto filled = std::make_shared<YamlNode>(fields);
    for (YamlNode::Entry& entry : filled->entries) {
        auto value = std::make_shared<YamlNode>(*entry.value);
        value->scalar.text = filled_in(value->scalar, diagnostics);
        entry.value = value;
    }
    return filled;
}

}  // namespace tidemark
