#include "graph/postgres_parser.h"

#include <pg_query.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tidemark {
namespace {

using Json = nlohmann::json;
using Names = std::set<std::string>;

class TableFinder {
public:
    explicit TableFinder(const std::string& text) : text_(text) {}

    void visit(const Json& node, const Names& ctes) {
        if (!node.is_structured()) return;
        if (node.contains("RangeVar")) {
            const Json& table = node["RangeVar"];
            if (table.contains("schemaname") || !ctes.contains(table.value("relname", "")))
                add(table, table.contains("alias"));
        }
        if (node.contains("RangeFunction")) {
            const Json& call = node["RangeFunction"]["functions"][0]["List"]["items"][0];
            if (call.contains("FuncCall")) add(call["FuncCall"], node["RangeFunction"].contains("alias"));
        }
        const Names visible = node.contains("withClause") ? visit_ctes(node["withClause"], ctes) : ctes;
        for (const auto& [key, child] : node.items()) {
            if (key != "withClause" && key != "lockingClause") visit(child, visible);
        }
    }

    std::vector<TableReference> tables;

private:
    Names visit_ctes(const Json& clause, Names visible) {
        const auto name_of = [](const Json& cte) { return cte["CommonTableExpr"].value("ctename", ""); };
        for (const Json& cte : clause["ctes"]) {
            if (clause.value("recursive", false)) visible.insert(name_of(cte));
        }
        for (const Json& cte : clause["ctes"]) {
            visit(cte, visible);
            visible.insert(name_of(cte));
        }
        return visible;
    }

    void add(const Json& node, bool has_alias) {
        if (auto reference = reference_at(text_, node.value("location", std::size_t{0}), has_alias))
            tables.push_back(std::move(*reference));
    }

    const std::string& text_;
};

}  // namespace

Parse parse_with_postgres(const std::string& text) {
    const PgQueryParseResult result = pg_query_parse(text.c_str());
    Parse parse;
    const Json tree = result.error == nullptr ? Json::parse(result.parse_tree) : Json();
    if (result.error != nullptr) {
        parse.error = result.error->message;
        parse.error_character = static_cast<std::size_t>(std::max(result.error->cursorpos - 1, 0));
    }
    pg_query_free_parse_result(result);
    if (!parse.error.empty()) return parse;
    if (tree["stmts"].size() != 1 || !tree["stmts"][0]["stmt"].contains("SelectStmt")) return {.error = not_one_query};

    TableFinder finder(text);
    finder.visit(tree, {});
    parse.query = {std::move(finder.tables), nullptr, "syntax that Tidemark does not analyse"};
    return parse;
}

}  // namespace tidemark
