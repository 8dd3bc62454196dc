#include "graph/parse_queries.h"

#include "base/text.h"
#include "graph/duckdb_parser.h"
#include "graph/postgres_parser.h"
#include "project/expression.h"
#include "sql/tokens.h"

namespace tidemark {

std::optional<TableReference> reference_at(std::string_view text, std::size_t offset, bool has_alias) {
    std::optional<Token> token = offset < text.size() ? next_token(text, offset) : std::nullopt;
    if (!token || !token->is_name()) return {};
    TableReference reference{.offset = token->offset, .has_alias = has_alias};
    while (token && token->is_name()) {
        reference.name.push_back(token->name());
        reference.length = token->end() - reference.offset;
        token = next_token(text, token->end());
        if (!token || !token->is(".")) break;
        token = next_token(text, token->end());
    }
    return reference;
}

// DuckDB's grammar grew out of PostgreSQL's and reads nearly all of its queries, so one tree serves both.
std::vector<ParsedQuery> parse_queries(const std::vector<const Located*>& queries, Grammar grammar,
                                       Diagnostics& diagnostics) {
    std::vector<std::string_view> texts;
    texts.reserve(queries.size());
    // A query that is refused is still given a place, so that the others keep theirs.
    for (const Located* query : queries)
        texts.push_back(is_within_sql_limits(*query, diagnostics) ? std::string_view(query->text) : "SELECT 1");
    std::vector<Parse> parses = parse_with_duckdb(texts);

    std::vector<ParsedQuery> parsed;
    for (std::size_t at = 0; at < queries.size(); ++at) {
        Parse& parse = parses[at];
        if (!parse.error.empty() && grammar == Grammar::Postgres) parse = parse_with_postgres(queries[at]->text);
        if (!parse.error.empty()) {
            const std::size_t offset = byte_of_character(texts[at], parse.error_character);
            const std::optional<Token> token = next_token(texts[at], offset);
            diagnostics.error(queries[at]->part(offset, token ? token->text.size() : 1), parse.error);
        }
        parsed.push_back(std::move(parse.query));
    }
    return parsed;
}

}  // namespace tidemark
