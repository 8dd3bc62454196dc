#include "extract/written_name.h"

#include <fmt/core.h>

#include "base/text.h"
#include "project/settings.h"
#include "sql/tokens.h"

namespace tidemark {

Sql in_backticks(const std::string& name) {
    return Sql::verbatim("`" + replace_all(name, "`", "``") + "`");
}

Sql WrittenTable::quoted() const {
    return schema.empty() ? in_backticks(name) : Sql::join({in_backticks(schema), in_backticks(name)}, ".");
}

WrittenTable written_table(const Located& table) {
    std::vector<std::string> parts;
    for (const Token& token : tokenize(table.text)) {
        if (token.is_name()) parts.push_back(token.kind == Token::Kind::Word ? std::string(token.text) : token.name());
    }
    if (parts.size() == 1) return {"", parts[0]};
    if (parts.size() == 2) return {parts[0], parts[1]};
    throw SourceMistake(table.span, fmt::format("{} has too many parts for a table of this source", in_quotes(table)),
                        "write it as name, or database.name");
}

SourceMistake missing_table(const Located& table, const std::vector<std::string>& existing) {
    return {table.span, fmt::format("the source has no table {}", in_quotes(table)),
            existing.empty() ? "check the name, and the connection's 'database'"
                             : suggest(written_table(table).name, existing)};
}

}  // namespace tidemark
