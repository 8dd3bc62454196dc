#include "sql/nesting.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace tidemark {
namespace {

constexpr std::size_t max_brackets = 100;
constexpr int max_chain = 900;  // DuckDB's parser stops at a depth of 1,000.

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return token.is(word); });
}

bool is_operator(const Token& token, const Token& previous) {
    if (token.kind == Token::Kind::Word)
        return is_any(token, {"not", "is", "isnull", "notnull", "in", "like", "ilike", "glob", "collate", "at"});
    if (token.kind != Token::Kind::Symbol || is_any(token, {"(", "{"})) return false;
    if (token.is(".")) return is_any(previous, {")", "]"});
    const bool is_second_half = is_any(token, {"|", ":"}) && previous.text == token.text;
    return !is_second_half;
}

// The text in one pair of brackets. Each link of a chain puts the tree of all before it one level deeper.
class Level {
public:
    [[nodiscard]] int height() const { return relations_ + most_operators_ + tallest_inner_; }
    void enclose(const Level& inner) { tallest_inner_ = std::max(tallest_inner_, inner.height()); }

    void read(const Token& token, const Token& previous) {
        if (token.is("from") && !previous.is("distinct")) is_in_from_ = true;
        if (is_any(token, {"select", "where", "group", "order", "values"})) is_in_from_ = false;

        const bool begins_cte = token.is("(") && is_any(previous, {"as", "materialized"});
        if (begins_cte || (is_in_from_ && token.is(",")) ||
            is_any(token, {"union", "intersect", "except", "join", "pivot", "unpivot"})) {
            ++relations_;
            operators_ = 0;
        } else if (is_any(token, {",", "and", "or", "when", "then"})) {
            operators_ = 0;  // Parsers keep these as flat lists.
        } else if (is_operator(token, previous)) {
            most_operators_ = std::max(most_operators_, ++operators_);
        }
    }

private:
    int relations_ = 0;
    int operators_ = 0;
    int most_operators_ = 0;
    int tallest_inner_ = 0;
    bool is_in_from_ = false;
};

}  // namespace

std::optional<TooDeep> find_too_deep(std::string_view sql) {
    std::vector<Level> levels(1);
    Token previous;
    for (auto token = next_token(sql, 0); token; previous = *token, token = next_token(sql, token->end())) {
        if (!is_any(*token, {")", "]", "}", "end"})) {
            levels.back().read(*token, previous);
        } else if (levels.size() > 1) {
            levels[levels.size() - 2].enclose(levels.back());
            levels.pop_back();
        }
        if (levels.back().height() > max_chain) {
            return TooDeep{*token,
                           fmt::format("this SQL chains more than {} operators, joins, UNIONs and CTEs", max_chain),
                           "split it into several models"};
        }
        if (is_any(*token, {"(", "[", "{", "case"})) levels.emplace_back();
        if (levels.size() > max_brackets + 1) {
            return TooDeep{*token, fmt::format("this SQL nests brackets and CASEs more than {} deep", max_brackets),
                           "move the inner part into a model of its own"};
        }
    }
    return std::nullopt;
}

}  // namespace tidemark
