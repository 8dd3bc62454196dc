#include "project/expression.h"

#include <fmt/core.h>

#include "sql/nesting.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

struct Flaw {
    Token token;
    std::string message;
    std::string fix;
};

std::optional<Flaw> first_flaw(std::string_view sql) {
    std::vector<Token> open;
    for (const Token& token : tokenize(sql)) {
        if (token.kind == Token::Kind::Unclosed) {
            return Flaw{token, "this SQL string, name or comment is never closed", "add its closing mark"};
        }
        if (token.kind != Token::Kind::Symbol) continue;
        if (token.is(";")) return Flaw{token, "an expression cannot hold ';'", "write one SQL expression"};
        if (token.is(",") && open.empty()) {
            return Flaw{token, "this comma makes two expressions of one",
                        "write one SQL expression; where several are allowed, make them a YAML list"};
        }
        if (openers.find(token.text) != std::string_view::npos) open.push_back(token);
        const std::size_t kind = closers.find(token.text);
        if (kind == std::string_view::npos) continue;
        if (open.empty() || open.back().text.front() != openers[kind]) {
            return Flaw{token, fmt::format("this '{}' closes nothing", token.text),
                        fmt::format("remove it, or add its '{}'", openers[kind])};
        }
        open.pop_back();
    }
    if (open.empty()) return std::nullopt;
    return Flaw{open.back(), fmt::format("this '{}' is never closed", open.back().text),
                "close it; if YAML cut the expression at a comma or ' #', put it in double quotes"};
}

}  // namespace

bool is_within_sql_limits(const Located& sql, Diagnostics& diagnostics) {
    const std::optional<TooDeep> excess = find_too_deep(sql.text);
    if (excess)
        diagnostics.error(sql.part(excess->token.offset, excess->token.text.size()), excess->message, excess->fix);
    return !excess;
}

std::optional<Located> checked_expression(Located sql, Diagnostics& diagnostics) {
    if (!is_within_sql_limits(sql, diagnostics)) return std::nullopt;
    sql.text = std::string(without_trailer(sql.text));
    if (sql.text.empty()) {
        diagnostics.error(sql.span, "this expression is empty", "write a column or a SQL expression");
        return std::nullopt;
    }
    const std::optional<Flaw> flaw = first_flaw(sql.text);
    if (!flaw) return sql;
    diagnostics.error(sql.part(flaw->token.offset, flaw->token.text.size()), flaw->message, flaw->fix);
    return std::nullopt;
}

std::optional<Located> read_expression(const Settings& settings, const std::string& key) {
    const std::optional<Located> sql = settings.text(key);
    return sql ? checked_expression(*sql, settings.diagnostics()) : std::nullopt;
}

std::optional<Located> checked_batch_expression(std::optional<Located> sql, Diagnostics& diagnostics) {
    if (!sql) return std::nullopt;
    const std::string& text = sql->text;
    for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 1)) {
        const std::size_t length = std::min(text.find('}', at), text.size() - 1) + 1 - at;
        const Located placeholder{text.substr(at, length), {}};
        if (placeholder.text == "${BATCH_START}" || placeholder.text == "${BATCH_END}") continue;
        diagnostics.error(sql->part(at, length),
                          fmt::format("a batch expression cannot use {}", in_quotes(placeholder)),
                          suggest(placeholder.text, {"${BATCH_START}", "${BATCH_END}"}));
        return std::nullopt;
    }
    return checked_expression(*sql, diagnostics);
}

}  // namespace tidemark
