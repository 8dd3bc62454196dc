#include "plan/erasure/suppressions.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/objects/published_name.h"
#include "plan/reading/source.h"
#include "sql/tokens.h"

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
    return sql("coalesce({hash} NOT IN ({hashes}), TRUE)", {{"hash", hash}, {"hashes", hashes}});
}

// The expression as it reads after the block's `renamed_columns`.
std::string with_present_names(const NodePlanner& planner, const std::string& expression, const Columns& columns) {
    const std::map<std::string, std::string>& renamed = planner.node.block->renamed_columns;
    std::string text;
    std::size_t copied = 0;
    for (const Token& token : tokenize(expression)) {
        if (!token.is_name() || find_column(columns, token.name()) != nullptr) continue;
        const auto present = renamed.find(lower(token.name()));
        const Column* column = present == renamed.end() ? nullptr : find_column(columns, present->second);
        if (column == nullptr) continue;
        text += expression.substr(copied, token.offset - copied) + Sql(column->name).text();
        copied = token.end();
    }
    return text + expression.substr(copied);
}

bool binds(const NodePlanner& planner, const std::string& expression, const Columns& columns) {
    const Sql trial = sql("SELECT {text} FROM {rows} AS r",
                          {{"text", Sql::verbatim(expression)}, {"rows", stand_in(planner.dialect, columns)}});
    return !planner.planning.catalog.describe(trial).error;
}

// Rows that no longer have the key's columns cannot bring it back, unless those have only been given other names.
void refuse_hidden_rename(const NodePlanner& planner, const std::string& expression, const Columns& columns) {
    const Description stored =
        planner.planning.catalog.columns_of(published_name(planner.planning, lower(planner.node.name)));
    const Columns added = stored.error ? Columns{} : without(columns, stored.columns);
    if (added.empty()) return;
    throw Refusal(
        fmt::format(
            "keys were erased from {} by {}, which it no longer has, and the new column '{}' may bring them back",
            planner.node.name, expression, added.front().name.name),
        "if a column was renamed, say so with `renamed_columns: {new: old}`; if it was removed, run once "
        "before adding others");
}

// Each expression that keys were erased by, and whether it holds over these columns. The ledger takes new names, so
// that the setting can be removed, and notes columns that have left, so that they are asked about only once.
std::map<std::string, bool> present_expressions(NodePlanner& planner, const Columns& columns) {
    constexpr std::string_view left = " /* removed */";
    std::map<std::string, bool> expressions;
    for (const std::string& stored : planner.record.suppressed) {
        const bool had_left = stored.ends_with(left);
        std::string present = with_present_names(planner, replace_all(stored, left, ""), columns);
        const bool holds = binds(planner, present, columns);
        if (!holds && !had_left) refuse_hidden_rename(planner, present, columns);
        if (!holds) present += left;
        expressions[present] = holds;
        if (present == stored) continue;
        const Sql is_old = sql("key_expression = {old}", {{"old", Sql::literal(stored)}});
        planner.deployment.record(
            planner.ledger.suppressions,
            write::Update{{{{"key_expression"}, Sql::literal(present)}}, all_of({planner.is_mine(), is_old})});
    }
    return expressions;
}

// A script cannot leave out a key that was erased later by other columns than the node's own key.
void refuse_unforeseen(NodePlanner& planner, const std::map<std::string, bool>& foreseen) {
    const auto matches = each(foreseen, [](const auto& expression) {
        return sql("key_expression = {expression}", {{"expression", Sql::literal(expression.first)}});
    });
    planner.steps.refuse(
        sql("key_expression"),
        sql("FROM {table} WHERE {mine} AND NOT ({foreseen})",
            {{"table", planner.ledger.suppressions}, {"mine", planner.is_mine()}, {"foreseen", any_of(matches)}}),
        fmt::format("this script would restore keys that were erased from {} since it was built, by",
                    planner.node.name),
        "run `tidemark build` again, on this warehouse");
}

}  // namespace

Sql key_text_of(const Dialect& dialect, const std::vector<Sql>& parts) {
    const auto texts = each(parts, [&](const Sql& part) {
        Sql text = dialect.cast(part, Type::text());
        if (parts.size() == 1) return text;
        return sql("replace(replace({text}, {escape}, {two}), '|', {bar})", {{"text", text},
                                                                             {"escape", Sql::literal("\\")},
                                                                             {"two", Sql::literal("\\\\")},
                                                                             {"bar", Sql::literal("\\|")}});
    });
    return Sql::join(texts, " || '|' || ");
}

Sql key_text_of(const Dialect& dialect, const Columns& key) {
    return key_text_of(dialect, each(key, [](const Column& column) { return Sql(column.name); }));
}

Sql is_unerased_key(const NodePlanner& planner, const Entity& entity, const Sql& text) {
    if (planner.dialect.traits().is_offline) return {};  // `erase` cannot reach it.
    const std::string node = planner.planning.project.warehouse.target_schema + "." + lower(entity.id.text);
    if (planner.planning.ledger.of(node).suppressed.empty() && !planner.planning.request.is_for_scripts) return {};
    return is_unlisted(planner, node, entity_key_expression, text);
}

Sql is_unerased_row(NodePlanner& planner, const Columns& columns, const Columns& key) {
    if (planner.dialect.traits().is_offline) return {};
    std::map<std::string, bool> expressions = present_expressions(planner, columns);
    if (planner.planning.request.is_for_scripts && !key.empty())
        expressions[key_text_of(planner.dialect, key).text()] = true;
    if (planner.planning.request.is_for_scripts && !planner.node.is_view()) refuse_unforeseen(planner, expressions);
    std::vector<Sql> conditions;
    for (const auto& [expression, holds] : expressions) {
        if (holds) conditions.push_back(is_unlisted(planner, planner.id, expression, Sql::verbatim(expression)));
    }
    return Sql::join(conditions, " AND ");
}

}  // namespace tidemark
