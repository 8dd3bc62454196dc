#include "engine/script.h"

#include "engine/connection.h"
#include "sql/tokens.h"

namespace tidemark {

void for_each_statement(std::string_view script, const std::function<void(const std::string&, bool is_last)>& run) {
    if (script.find('\0') != std::string_view::npos) throw Failure("SQL cannot hold a NUL character: save it as UTF-8");
    const std::vector<std::string_view> statements = split_statements(script);
    for (const std::string_view& statement : statements) {
        try {
            run(std::string(statement), &statement == &statements.back());
        } catch (const DatabaseError& error) {
            const auto start = static_cast<std::size_t>(statement.data() - script.data());
            throw DatabaseError(error.what(), start + error.offset().value_or(0));
        }
    }
}

}  // namespace tidemark
