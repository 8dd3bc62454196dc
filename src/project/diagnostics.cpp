#include "project/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "project/secrets.h"

namespace tidemark {
namespace {

constexpr std::string_view mask = "***";
constexpr std::size_t longest_quotation = 100;
constexpr std::size_t context_around_caret = 160;

bool starts_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

std::size_t characters_in(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::size_t character_boundary(std::string_view text, std::size_t at) {
    while (at < text.size() && !starts_character(text[at])) ++at;
    return std::min(at, text.size());
}

// A line as it is shown, with the bytes that the caret underlines.
struct Excerpt {
    std::string line;
    ByteRange marked;

    void replace(ByteRange range, std::string_view with) {
        line.replace(range.begin, range.end - range.begin, with);
        const auto moved = [&](std::size_t at, std::size_t if_inside) {
            if (at <= range.begin) return at;
            return at < range.end ? if_inside : at - (range.end - range.begin) + with.size();
        };
        marked = {moved(marked.begin, range.begin), moved(marked.end, range.begin + with.size())};
    }

    void hide_secrets(bool holds_secrets) {
        const std::vector<ByteRange> secrets = secrets_in(line, holds_secrets);
        std::for_each(secrets.rbegin(), secrets.rend(), [&](ByteRange secret) { replace(secret, mask); });
    }

    void shorten() {
        const std::size_t end = character_boundary(line, marked.begin + context_around_caret);
        if (end < line.size()) replace({end, line.size()}, "...");
        if (marked.begin <= context_around_caret) return;
        replace({0, character_boundary(line, marked.begin - context_around_caret)}, "...");
    }

    [[nodiscard]] std::string_view marked_text() const {
        return std::string_view(line).substr(marked.begin, marked.end - marked.begin);
    }
};

Excerpt excerpt_of(const Span& span) {
    const Span line = line_of(span);
    const std::size_t begin = std::min(span.offset - line.offset, line.length);
    Excerpt excerpt{std::string(text_of(line)), {begin, std::min(begin + span.length, line.length)}};
    excerpt.hide_secrets(span.file->holds_secrets);
    return excerpt;
}

auto order_of(const Diagnostic& diagnostic) {
    const std::string_view path = diagnostic.span.file ? std::string_view(diagnostic.span.file->path) : "";
    return std::tuple(path, diagnostic.span.offset, std::string_view(diagnostic.message));
}

}  // namespace

Span Located::part(std::size_t offset, std::size_t length) const {
    if (!span.file) return span;
    const std::string_view written = text_of(span);
    std::size_t begin = std::string_view::npos;
    std::size_t end = 0;
    // Folding and indenting change only blanks, and quoting only adds characters, so the rest come in the same order.
    for (std::size_t at = 0; at < std::min(text.size(), offset + length); ++at) {
        if (text[at] == ' ' || text[at] == '\t' || text[at] == '\n') continue;
        const std::size_t found = written.find(text[at], end);
        if (found == std::string_view::npos) return span;
        if (at >= offset) begin = std::min(begin, found);
        end = found + 1;
    }
    begin = std::min(begin, end);
    return {span.file, span.offset + begin, end - begin};
}

std::string in_quotes(const Located& value) {
    const bool is_hidden = value.span.file && value.span.file->holds_secrets &&
                           excerpt_of(value.span).marked_text() != text_of(value.span);
    Excerpt shown{is_hidden ? std::string(mask) : replace_all(value.text, "\n", " "), {}};
    shown.hide_secrets(false);
    const std::size_t end = character_boundary(shown.line, longest_quotation);
    return fmt::format("'{}{}'", shown.line.substr(0, end), end < shown.line.size() ? "..." : "");
}

std::string_view text_of(const Span& span) {
    if (!span.file || span.offset > span.file->text.size()) return {};
    return std::string_view(span.file->text).substr(span.offset, span.length);
}

Span line_of(const Span& span) {
    const std::string_view text = span.file->text;
    const std::size_t begin = text.substr(0, span.offset).rfind('\n') + 1;  // 0 on the first line.
    return {span.file, begin, std::min(text.find('\n', begin), text.size()) - begin};
}

Position position_of(const Span& span) {
    if (!span.file) return {};
    const std::string_view before = std::string_view(span.file->text).substr(0, span.offset);
    return {static_cast<int>(std::ranges::count(before, '\n')) + 1,
            static_cast<int>(characters_in(before.substr(line_of(span).offset))) + 1};
}

std::string render(const Diagnostic& diagnostic) {
    const std::string headline = fmt::format(
        "{}: {}", diagnostic.severity == Diagnostic::Severity::Error ? "error" : "warning", diagnostic.message);
    if (!diagnostic.span.file) return diagnostic.fix.empty() ? headline : headline + "\n    " + diagnostic.fix;

    const Position position = position_of(diagnostic.span);
    const std::string place = fmt::format("{}:{}:{}", diagnostic.span.file->path, position.line, position.column);
    Excerpt excerpt = excerpt_of(diagnostic.span);
    excerpt.shorten();
    // A tab would move the text away from its caret, and other control characters would drive the terminal.
    std::ranges::replace_if(
        excerpt.line, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
    const std::string number = fmt::format("{:5}", position.line);
    const std::string indent(characters_in(excerpt.line.substr(0, excerpt.marked.begin)), ' ');
    const std::string underline(std::max<std::size_t>(characters_in(excerpt.marked_text()), 1) - 1, '~');
    return fmt::format("{}: {}\n{} | {}\n{} | {}^{}{}{}", place, headline, number, excerpt.line,
                       std::string(number.size(), ' '), indent, underline, diagnostic.fix.empty() ? "" : " ",
                       diagnostic.fix);
}

void Diagnostics::error(Span span, std::string message, std::string fix) {
    found_.push_back({Diagnostic::Severity::Error, std::move(span), std::move(message), std::move(fix)});
    ++error_count_;
}

void Diagnostics::add(const Diagnostics& others) {
    found_.insert(found_.end(), others.found_.begin(), others.found_.end());
    error_count_ += others.error_count_;
}

void Diagnostics::warning(Span span, std::string message, std::string fix) {
    found_.push_back({Diagnostic::Severity::Warning, std::move(span), std::move(message), std::move(fix)});
}

bool Diagnostics::has_errors() const {
    return error_count_ > 0;
}

std::vector<Diagnostic> Diagnostics::sorted() const {
    std::vector<Diagnostic> result = found_;
    std::ranges::stable_sort(result, {}, order_of);
    const auto is_repeat = [](const Diagnostic& one, const Diagnostic& next) {
        return order_of(one) == order_of(next);
    };
    result.erase(std::unique(result.begin(), result.end(), is_repeat), result.end());
    return result;
}

}  // namespace tidemark
