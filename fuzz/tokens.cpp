// The SQL tokenizer, and what is built directly on it.
#include "sql/tokens.h"

#include <cassert>

#include "sql/nesting.h"
#include "target.h"

namespace tidemark {

void try_input(std::string_view input) {
    std::size_t end = 0;
    for (const Token& token : tokenize(input)) {
        assert(token.offset >= end && !token.text.empty());
        assert(input.substr(token.offset, token.text.size()) == token.text);
        assert(token.name().size() <= token.text.size());
        end = token.end();
    }
    for (const std::string_view statement : split_statements(input)) assert(!statement.empty());
    for (const std::string& part : name_parts(input)) assert(!part.empty());
    assert(input.starts_with(without_trailer(input)));
    if (const auto excess = find_too_deep(input)) assert(excess->token.end() <= input.size());
}

}  // namespace tidemark
