#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

// A piece of the user's SQL. `text` points into what was tokenized.
struct Token {
    enum class Kind {
        Word,        // A keyword or an unquoted name.
        QuotedName,  // "name" or `name`
        String,      // 'text', E'text' or $tag$text$tag$
        Number,
        Symbol,    // One character of punctuation.
        Unclosed,  // A string, quoted name or comment that runs to the end of the text.
    };

    Kind kind = Kind::Symbol;
    std::string_view text;
    std::size_t offset = 0;

    // Whether this is that keyword, in any case, or that symbol.
    [[nodiscard]] bool is(std::string_view word) const;
    [[nodiscard]] bool is_name() const { return kind == Kind::Word || kind == Kind::QuotedName; }
    // A word in lower case, or a quoted name without its quotes.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::size_t end() const { return offset + text.size(); }
};

// The first token at or after `offset`, past blanks and comments. Nothing at the end of the text.
std::optional<Token> next_token(std::string_view text, std::size_t offset);
std::vector<Token> tokenize(std::string_view text);

// The index of the bracket that closes the one at `open`, or `tokens.size()`.
std::size_t closing_bracket(const std::vector<Token>& tokens, std::size_t open);

// `text` without the comments, blanks and semicolons at its end, so that more SQL can follow on the same line.
std::string_view without_trailer(std::string_view text);

// The statements of a script, without their semicolons and without empty ones. Each points into `script`.
std::vector<std::string_view> split_statements(std::string_view script);

// The parts of `schema.table` or `"Schema"."Table"`, each as Token::name gives it. Empty if it is not such a name.
std::vector<std::string> name_parts(std::string_view text);

}  // namespace tidemark
