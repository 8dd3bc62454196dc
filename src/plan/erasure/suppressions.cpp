#include "plan/erasure/suppressions.h"

#include "base/text.h"
#include "plan/source.h"

namespace tidemark {
namespace {

// A script hashes nothing for as long as nothing is erased.
Sql is_unlisted(const NodePlanner& planner, const std::string& node, const std::string& expression, const Sql& text) {
    const Sql hashes = sql("SELECT key_hash FROM {table} WHERE node = {node} AND key_expression = {expression}",
                           {{"table", planner.ledger.suppressions},
                            {"node", Sql::literal(node)},
                            {"expression", Sql::literal(expression)}});
    Sql hash = planner.dialect.sha256(text);
    if (planner.planning.request.is_for_scripts)
        hash = sql("CASE WHEN EXISTS ({hashes}) THEN {hash} END", {{"hashes", hashes}, {"hash", hash}});
    return sql("({hash} NOT IN ({hashes})) IS NOT FALSE", {{"hash", hash}, {"hashes", hashes}});
}

}  // namespace

Sql key_text_of(const Dialect& dialect, const std::vector<Sql>& parts) {
    const auto texts = each(parts, [&](const Sql& part) {
        Sql text = dialect.cast(part, Type::text());
        if (parts.size() == 1) return text;
        return sql(R"(replace(replace({text}, '\', '\\'), '|', '\|'))", {{"text", text}});
    });
    return Sql::join(texts, " || '|' || ");
}

Sql key_text_of(const Dialect& dialect, const Columns& key) {
    return key_text_of(dialect, each(key, [](const Column& column) { return Sql(column.name); }));
}

Sql is_unerased_key(const NodePlanner& planner, const Entity& entity, const Sql& text) {
    const std::string node = planner.planning.project.warehouse.target_schema + "." + lower(entity.id.text);
    if (planner.planning.ledger.of(node).suppressed.empty() && !planner.planning.request.is_for_scripts) return {};
    return is_unlisted(planner, node, entity_key_expression, text);
}

Sql is_unerased_row(const NodePlanner& planner, const Columns& columns, const Columns& key) {
    std::set<std::string> expressions = planner.record.suppressed;
    if (planner.planning.request.is_for_scripts && !key.empty())
        expressions.insert(key_text_of(planner.dialect, key).text());
    std::vector<Sql> conditions;
    for (const std::string& expression : expressions) {
        const Sql text = Sql::verbatim(expression);
        // Rows that no longer have the key's columns cannot bring it back.
        const Sql trial =
            sql("SELECT {text} FROM {rows} AS r", {{"text", text}, {"rows", stand_in(planner.dialect, columns)}});
        if (!planner.planning.catalog.describe(trial).error)
            conditions.push_back(is_unlisted(planner, planner.id, expression, text));
    }
    return Sql::join(conditions, " AND ");
}

}  // namespace tidemark
