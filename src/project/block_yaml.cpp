#include "project/block_yaml.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "project/yaml_text.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";

bool is_one_of(char letter, std::string_view letters) {
    return letters.find(letter) != none;
}

// The end of the text reads as a line break.
char letter_at(std::string_view text, std::size_t at) {
    return at < text.size() ? text[at] : '\n';
}

std::size_t skip(std::string_view text, std::size_t at, std::string_view letters) {
    return std::min(text.find_first_not_of(letters, at), text.size());
}

std::size_t line_end(std::string_view text, std::size_t at) {
    return std::min(text.find('\n', at), text.size());
}

std::size_t column_of(std::string_view text, std::size_t at) {
    return at - (text.substr(0, at).rfind('\n') + 1);
}

std::string_view word_at(std::string_view text, std::size_t at) {
    std::size_t end = at;
    while (std::isalnum(static_cast<unsigned char>(letter_at(text, end))) != 0 || letter_at(text, end) == '_') ++end;
    return text.substr(at, end - at);
}

// Where the value starts if `key:` stands at `at`, or else `at`.
std::size_t past_key(std::string_view text, std::size_t at) {
    const std::size_t word = skip(text, at, "\"'");
    const std::size_t length = word_at(text, word).size();
    const std::size_t colon = skip(text, word + length, "\"' \t");
    const bool is_key = length > 0 && letter_at(text, colon) == ':' && letter_at(text, colon + 1) != ':';
    return is_key ? skip(text, colon + 1, " \t") : at;
}

// The offset after `AS (`, if that stands at `at`.
std::size_t past_query_opening(std::string_view text, std::size_t at) {
    if (!same_name(word_at(text, at), "as")) return none;
    const std::optional<Token> next = next_token(text, at + 2);
    return next && next->is("(") ? next->end() : none;
}

}  // namespace

bool starts_block(std::string_view text, std::size_t at) {
    const std::string_view word = word_at(text, at);
    if (!same_name(word, "define")) return false;
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
    if (before != none && text[before] != '\n') return false;
    const std::string kind = lower(word_at(text, skip(text, at + word.size(), " \t")));
    // A query may have a column named `define`, so other kinds count only in capitals at the margin.
    return kind == "entity" || kind == "mart" || kind == "table" ||
           (word == "DEFINE" && !kind.empty() && kind != "as" && column_of(text, at) == 0);
}

std::string_view BlockYaml::settings_at(std::size_t begin) {
    begin_ = begin;
    const std::size_t first = filler(begin);
    const std::size_t end = letter_at(text_, first) == '{' ? filler(brackets(first, true)) : indented(first, false);
    return std::string_view(yaml_).substr(begin, end - begin);
}

std::size_t BlockYaml::indented(std::size_t at, bool in_braces) {
    while ((at = filler(at)) < text_.size() && !ends_settings(at)) {
        if (in_braces && text_[at] == '}') {
            blank(at, at + 1);
            return at + 1;
        }
        at = entry(at);
    }
    return at;
}

std::size_t BlockYaml::entry(std::size_t at) {
    const std::size_t start = at;
    while (letter_at(text_, at) == '-' && is_one_of(letter_at(text_, at + 1), " \t")) at = skip(text_, at + 1, " \t");
    const std::string key = lower(word_at(text_, at));
    const std::size_t value = past_key(text_, at);
    const std::size_t column = column_of(text_, value == at ? start : at);
    const char first = letter_at(text_, value);
    if (is_one_of(first, "[{")) return brackets(value, false);
    if (is_one_of(first, "\"'")) return quoted(value);

    const bool is_block_scalar = is_one_of(first, "|>");
    const bool is_prose = value != at && (key == "description" || key == "definition");
    const std::size_t end = std::max(plain_value(value, is_prose && !is_block_scalar), start + 1);
    if (letter_at(text_, end) != '\n' || !(is_block_scalar || is_prose)) return end;
    const std::size_t last = deeper_lines(end, column);
    for (std::size_t line = end; line < last; line = line_end(text_, line + 1))
        blank(line, skip(text_, line + 1, " \t"));
    return last;
}

// Stops at the end of the line, or before a comment, a last semicolon or `AS (`.
std::size_t BlockYaml::plain_value(std::size_t at, bool is_prose) {
    const std::size_t end = line_end(text_, at);
    const bool is_beside_name = at - column_of(text_, at) < begin_;
    int depth = 0;
    for (; at < end; ++at) {
        const bool starts_word = is_one_of(text_[at - 1], blanks);
        if (const std::size_t query = starts_word && depth == 0 ? past_query_opening(text_, at) : none; query != none) {
            if (query <= end && (!is_prose || is_beside_name || skip(text_, query, " \t") == end)) return at;
        }
        if (is_prose) continue;
        if (starts_comment(at)) return at;
        if (text_[at] == ';' && skip(text_, at + 1, " \t") == end) blank(at, end);
        if (is_one_of(text_[at], "()")) depth += text_[at] == '(' ? 1 : -1;
        if (!is_one_of(text_[at], "\"'")) continue;
        if (const std::size_t close = text_.substr(0, end).find(text_[at], at + 1); close != none) at = close;
    }
    return end;
}

std::size_t BlockYaml::brackets(std::size_t at, bool may_be_indented) {
    const std::size_t open = at;
    std::string nesting;
    std::size_t last = at;  // The latest byte that is neither blank nor comment.
    while (at < text_.size()) {
        const char letter = text_[at];
        if (is_one_of(letter, "[{")) nesting.push_back(letter);
        if (is_one_of(letter, "]}")) nesting.pop_back();
        if (nesting.empty()) return at + 1;
        const bool is_quoted = is_one_of(letter, "\"'") && is_one_of(text_[last], "[{,:\n");
        last = is_quoted ? quoted(at) - 1 : at;
        at = filler(last + 1);
        const std::size_t line_break = text_.substr(0, at).find('\n', last + 1);
        if (line_break == none) continue;
        if (starts_block(text_, at) || past_query_opening(text_, at) != none) return at;

        const bool is_key = past_key(text_, at) != at;
        const bool is_deeper =
            column_of(text_, at) > column_of(text_, skip(text_, last - column_of(text_, last), " \t"));
        const bool opens_level = text_[last] == ':' && is_deeper && (is_key || letter_at(text_, at) == '-');
        const bool opens_text = is_one_of(text_[last], "|>") && text_[text_.find_last_not_of(' ', last - 1)] == ':';
        if (may_be_indented && nesting.size() == 1 && (opens_level || opens_text)) {
            // These braces only stand around indented settings.
            yaml_.replace(open, at - open, text_.substr(open, at - open));
            blank(open, open + 1);
            return indented(open + 1, true);
        }
        if (!is_key || nesting.back() != '{' || is_one_of(text_[last], "{,") || opens_level) continue;
        // A colon needs a blank after it, so the comma goes as late as it can.
        yaml_[at - 1] = ',';
        last = line_break;
    }
    return at;
}

// Blanks and comments.
std::size_t BlockYaml::filler(std::size_t at) {
    std::size_t end = skip(text_, at, blanks);
    while (starts_comment(end)) {
        if (text_[end] == '/') {
            const std::optional<Token> next = next_token(text_, end);
            if (next && next->offset == end) break;  // It is never closed.
            end = next ? next->offset : text_.size();
        } else {
            end = skip(text_, line_end(text_, end), blanks);
        }
    }
    blank(at, end);
    return end;
}

// A quote that is never closed must not swallow the next block.
std::size_t BlockYaml::quoted(std::size_t at) const {
    const std::size_t close = closing_quote(text_, at);
    if (close == none) return line_end(text_, at);
    const std::string_view inside = text_.substr(0, close);
    for (std::size_t line = inside.find('\n', at); line != none; line = inside.find('\n', line + 1)) {
        if (starts_block(text_, line + 1) || past_query_opening(text_, line + 1) != none) return line_end(text_, at);
    }
    return close + 1;
}

// From the end of a line to the end of those after it that are indented past `column`.
std::size_t BlockYaml::deeper_lines(std::size_t at, std::size_t column) const {
    while (true) {
        const std::size_t next = skip(text_, at, blanks);
        if (next == text_.size() || column_of(text_, next) <= column) return at;
        at = line_end(text_, next);
    }
}

bool BlockYaml::starts_comment(std::size_t at) const {
    if (at >= text_.size() || !is_one_of(text_[at - 1], " \t\n,{}]")) return false;
    const std::string_view rest = text_.substr(at);
    return rest.starts_with('#') || rest.starts_with("--") || rest.starts_with("/*");
}

bool BlockYaml::ends_settings(std::size_t at) const {
    if (text_[at] == ';') return true;
    const std::string word = lower(word_at(text_, at));
    if (word == "as") {
        // On a line that continues an expression, AS may belong to a CAST.
        const std::optional<Token> next = next_token(text_, at + 2);
        return !next || next->is("(") || next->is("select") || next->is("with") || column_of(text_, at) == 0;
    }
    const bool may_start_more = word == "define" || ((word == "select" || word == "with") && column_of(text_, at) == 0);
    return may_start_more && past_key(text_, at) == at;
}

// Tabs become spaces too, as YAML does not let them indent.
void BlockYaml::blank(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) yaml_[at] = text_[at] == '\n' ? '\n' : ' ';
}

}  // namespace tidemark
