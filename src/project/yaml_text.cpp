#include "project/yaml_text.h"

#include <yaml-cpp/exceptions.h>

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";

std::string fix_for(const std::string& complaint) {
    namespace message = YAML::ErrorMsg;
    if (complaint == message::END_OF_MAP_FLOW || complaint == message::END_OF_SEQ_FLOW ||
        complaint == message::FLOW_END) {
        return "close the bracket; inside brackets, put a value that has a comma or any of ?[]{} in double quotes";
    }
    if (complaint == message::EOF_IN_SCALAR) return "add the closing quote";
    if (complaint == message::MAP_VALUE) return "check the indentation, and put a value that has ': ' in quotes";
    if (complaint.starts_with(message::INVALID_ESCAPE)) return "double the backslash, or use single quotes";
    if (complaint.starts_with(message::UNKNOWN_ANCHOR)) return "define it first, or put the value in quotes";
    return "check the indentation; a value that starts with a quote or a symbol must be quoted as a whole";
}

}  // namespace

std::size_t closing_quote(std::string_view text, std::size_t open) {
    const char quote = text[open];
    for (std::size_t at = open + 1; at < text.size(); ++at) {
        const bool is_escape = quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''";
        if (is_escape) {
            ++at;
        } else if (text[at] == quote) {
            return at;
        }
    }
    return none;
}

std::optional<Span> scalar_span(const Span& rest, std::string_view value) {
    const std::string_view text = text_of(rest);
    const auto span = [&](std::size_t begin, std::size_t end) {
        return Span{rest.file, rest.offset + begin, end - begin};
    };
    std::size_t begin = 0;
    while (begin < text.size() && (text[begin] == '&' || text[begin] == '!')) {
        begin = text.find_first_not_of(blanks, text.find_first_of(blanks, begin));
    }
    if (begin >= text.size()) return span(0, 0);
    if (text[begin] == '"' || text[begin] == '\'') {
        const std::size_t end = closing_quote(text, begin);
        return end == none ? std::nullopt : std::optional(span(begin + 1, end));
    }
    if (text[begin] == '|' || text[begin] == '>') begin = std::min(text.find('\n', begin), text.size());
    return Located{std::string(value), span(begin, text.size())}.part(0, value.size());
}

bool colon_follows(const Span& key) {
    const std::string& text = key.file->text;
    const std::size_t next = text.find_first_not_of(" \t\"'", key.offset + key.length);
    return next != none && text[next] == ':';
}

void report_syntax_error(const Span& range, std::string_view parsed, std::size_t offset, const std::string& complaint,
                         Diagnostics& diagnostics) {
    // At the end of the text there is no line to show, so point at the last thing written.
    const std::size_t last = parsed.find_last_not_of(blanks);
    const Span place{range.file, std::min(offset, range.offset + (last == none ? 0 : last)), 1};
    const Span line = line_of(place);
    const std::size_t indent_end = text_of(line).find_first_not_of(' ');
    const std::size_t in_range = line.offset + indent_end - range.offset;
    if (indent_end != none && in_range < parsed.size() && parsed[in_range] == '\t') {
        diagnostics.error({range.file, line.offset + indent_end, 1}, "YAML does not allow a tab in indentation",
                          "indent with spaces");
        return;
    }
    // What follows a colon in a complaint is quoted from the file, and could be part of a password.
    diagnostics.error(place, "this is not valid YAML: " + complaint.substr(0, complaint.find(':')), fix_for(complaint));
}

}  // namespace tidemark
