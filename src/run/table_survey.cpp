#include "run/table_survey.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/entity/table_load.h"
#include "plan/reading/binder.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

std::optional<TableName> in_two_parts(const std::vector<std::string>& name) {
    return name.size() == 2 ? std::optional(TableName{{lower(name[0])}, {lower(name[1])}}) : std::nullopt;
}

std::vector<std::string> stored_name(const Graph& graph, const MappedTable& table) {
    const Provided* object = graph.find(table);
    if (object == nullptr) return name_parts(table.table.text);
    const auto* declared = std::get_if<WarehouseTableNode>(&graph.nodes[object->node].content);
    if (declared != nullptr) return name_parts(declared->table->table.text);
    return {object->name.schema.name, object->name.table.name};
}

std::vector<std::vector<std::string>> outside_names(const Graph& graph, const Node& node) {
    std::vector<std::vector<std::string>> names;
    if (const auto* declared = std::get_if<WarehouseTableNode>(&node.content)) {
        names.push_back(name_parts(declared->table->table.text));
    } else if (const auto* entity = std::get_if<EntityNode>(&node.content)) {
        for (const MappedTable& table : entity->entity->tables) {
            if (graph.find(table) == nullptr) names.push_back(name_parts(table.table.text));
        }
    } else if (const auto* model = std::get_if<ModelNode>(&node.content)) {
        for (const TableReference& table : model->query.tables) {
            if (graph.find(table.name) == nullptr) names.push_back(table.name);
        }
    }
    return names;
}

}  // namespace

TableSurvey::TableSurvey(const Workspace& workspace, const Dialect& dialect, const LedgerState& ledger)
    : dialect_(&dialect) {
    if (!dialect.traits().has_slow_statements) return;
    for (const auto& [table, node] : ledger.owners) own_.insert(table);
    for (const Node& node : workspace.graph.nodes) {
        for (const std::vector<std::string>& name : outside_names(workspace.graph, node)) {
            if (const auto table = in_two_parts(name)) outside_.insert(*table);
        }
    }
    for (const Entity& entity : workspace.project.entities) {
        for (const MappedTable& mapped : entity.tables) add_mapping(workspace.graph, mapped);
    }
}

void TableSurvey::add_mapping(const Graph& graph, const MappedTable& mapped) {
    const std::vector<std::string> name = stored_name(graph, mapped);
    const std::optional<TableName> table = in_two_parts(name);
    if (!table) return;
    std::optional<Located> storage;
    const Identifier alias{name_parts(mapped.table.text).back()};
    const std::vector<const Located*> expressions = expressions_of(mapped, storage);
    mappings_.push_back(
        {*table, &mapped, binding_query(*dialect_, expressions, dotted(name), alias), std::ssize(expressions)});
}

bool TableSurvey::awaits_types(const Mapping& mapping) const {
    const auto table = known_.find(mapping.table);
    std::optional<Located> storage;
    return !mapping.is_asked && table != known_.end() &&
           !are_bare_columns(expressions_of(*mapping.mapped, storage), table->second.columns);
}

// The others may turn out to have no changes, so they are not all asked about at once.
void TableSurvey::read_types(Connection& connection, Mapping& wanted) {
    constexpr std::size_t most_at_once = 50;
    if (!own_.empty()) read_columns(connection, std::exchange(own_, {}));
    std::vector<Mapping*> some{&wanted};
    for (Mapping& other : mappings_) {
        if (&other != &wanted && some.size() < most_at_once && awaits_types(other)) some.push_back(&other);
    }
    std::ptrdiff_t width = 0;
    for (Mapping* mapping : some) {
        mapping->is_asked = true;
        width += mapping->width;
    }
    const auto queries = each(some, [](const Mapping* mapping) { return subquery(mapping->query); });
    try {
        const Columns all = connection.describe(sql("SELECT * FROM {queries}", {{"queries", commas(queries)}}));
        if (std::ssize(all) != width) return;
        auto first = all.begin();
        for (Mapping* mapping : some) {
            mapping->types.emplace(first, first + mapping->width);
            first += mapping->width;
        }
    } catch (const DatabaseError&) {
        // Each is then asked about alone, which shows whose mistake it is.
        return;
    }
}

std::optional<Columns> TableSurvey::describe(Connection& connection, const Sql& query) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::find_if(mappings_.begin(), mappings_.end(), [&](const Mapping& one) { return one.query == query; });
    if (found == mappings_.end()) return {};
    if (awaits_types(*found)) read_types(connection, *found);
    return found->types;
}

// Gives those that are no views.
std::vector<TableName> TableSurvey::read_columns(Connection& connection, const std::set<TableName>& tables) {
    std::set<std::string> schemas;
    std::set<std::string> names;
    for (const TableName& table : tables) {
        schemas.insert(table.schema.name);
        names.insert(table.table.name);
    }
    const Sql query =
        sql(R"(
        SELECT table_schema, table_name, column_name, data_type, table_type
        FROM information_schema.columns
        JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_schema IN ({schemas}) AND table_name IN ({names})
        ORDER BY ordinal_position)",
            {{"schemas", commas(each(schemas, Sql::literal))}, {"names", commas(each(names, Sql::literal))}});
    std::map<TableName, Table> found;
    std::vector<TableName> stored;
    for (const Row& row : connection.query(query).rows) {
        const TableName table{{*row[0]}, {*row[1]}};
        if (!tables.contains(table)) continue;
        if (!found.contains(table) && row[4] == "BASE TABLE") stored.push_back(table);
        found[table].columns.push_back({{*row[2]}, parse_type(*row[3])});
    }
    known_.merge(found);
    return stored;
}

void TableSurvey::read_stamps(Connection& connection, const std::vector<TableName>& tables) {
    // Each table is a stage of the query, and Trino allows 150.
    constexpr std::ptrdiff_t most_at_once = 100;
    for (std::ptrdiff_t first = 0; first < std::ssize(tables); first += most_at_once) {
        const std::vector<TableName> some(tables.begin() + first,
                                          tables.begin() + std::min(first + most_at_once, std::ssize(tables)));
        try {
            for (const Row& row : connection.query(dialect_->list_stamps(some)).rows) {
                Table& table = known_.at({{*row[0]}, {*row[1]}});
                table.stamp = *row[2] + nulls(*dialect_, table.columns).text();
            }
        } catch (const DatabaseError&) {
            // One is of another format, or its history may not be read. Their rows are then compared as anywhere else.
            continue;
        }
    }
}

std::optional<TableSurvey::Table> TableSurvey::find(Connection& connection, const std::vector<std::string>& name) {
    const std::optional<TableName> table = in_two_parts(name);
    if (!table) return {};
    const std::lock_guard lock(mutex_);
    if (outside_.contains(*table)) read_stamps(connection, read_columns(connection, std::exchange(outside_, {})));
    if (own_.contains(*table) && !known_.contains(*table)) read_columns(connection, std::exchange(own_, {}));
    const auto found = known_.find(*table);
    return found == known_.end() ? std::nullopt : std::optional(found->second);
}

void TableSurvey::forget(const TableName& table) {
    const std::lock_guard lock(mutex_);
    own_.erase(table);
    known_.erase(table);
    std::erase_if(mappings_, [&](const Mapping& mapping) { return mapping.table == table; });
}

}  // namespace tidemark
