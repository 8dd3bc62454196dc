#include "project/mapping_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "project/expression.h"
#include "project/settings.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

// Whether the names agree in as many parts as both have.
bool same_ending(const std::string& left, const std::string& right) {
    const std::vector<std::string> one = name_parts(lower(left));
    const std::vector<std::string> other = name_parts(lower(right));
    const auto shared = static_cast<std::ptrdiff_t>(std::min(one.size(), other.size()));
    return shared > 0 && std::equal(one.end() - shared, one.end(), other.end() - shared);
}

MappedTable* resolve_table(const Located& name, std::vector<ListedTable>& tables, Diagnostics& diagnostics) {
    std::vector<std::string> names;
    std::vector<MappedTable*> matches;
    for (ListedTable& listed : tables) {
        const std::string& written = listed.table.table.text;
        if (same_name(written, name.text)) return &listed.table;
        if (same_ending(written, name.text)) matches.push_back(&listed.table);
        names.push_back(written);
    }
    if (matches.empty()) {
        // A table whose name is missing has been reported, and may be the one that was meant.
        if (std::ranges::find(names, "") != names.end()) return nullptr;
        diagnostics.error(name.span, fmt::format("{} is not a table of this mapping group", in_quotes(name)),
                          names.empty() ? "add it to the group's 'tables'" : suggest(name.text, names));
        return nullptr;
    }
    for (const MappedTable* other : matches) {
        if (same_ending(other->table.text, matches.front()->table.text)) continue;
        diagnostics.error(
            name.span,
            fmt::format("{} could be {} or {}", in_quotes(name), matches.front()->table.text, other->table.text),
            "add the schema");
        return nullptr;
    }
    return matches.front();
}

const Relationship* resolve_relationship(const Located& id, const Entity& entity, const MappingContext& context) {
    std::vector<std::string> ids;
    std::string fix;
    for (const Relationship& relationship : context.model.relationships) {
        const bool starts_here = relationship.source == entity.id.text;
        if (same_name(relationship.id, id.text)) {
            if (starts_here) return &relationship;
            context.diagnostics.error(id.span,
                                      fmt::format("{} starts at '{}', but this file maps '{}'", in_quotes(id),
                                                  relationship.source, entity.id.text),
                                      fmt::format("move it to the mapping of '{}'", relationship.source));
            return nullptr;
        }
        if (!starts_here) continue;
        ids.push_back(relationship.id);
        if (same_name(relationship.name.text, id.text)) fix = fmt::format("use the full id, '{}'", relationship.id);
    }
    if (context.model.left_out.contains(lower(id.text))) return nullptr;
    if (fix.empty()) fix = ids.empty() ? "declare it in the model" : suggest(id.text, ids);
    context.diagnostics.error(id.span, fmt::format("the model has no relationship {}", in_quotes(id)), fix);
    return nullptr;
}

void add_relationship(const Yaml& node, const Entity* entity, std::vector<ListedTable>& tables,
                      const MappingContext& context) {
    const Settings settings(node, {"a mapped relationship", {"id", "source_table", "target_transformation_expression"}},
                            context.diagnostics);
    settings.require("id", "ORDER_IS_PLACED_BY_CUSTOMER");
    settings.require("source_table", "stage.orders");
    settings.require("target_transformation_expression", "customer_id");
    const std::optional<Located> id = settings.text("id");
    const std::optional<Located> table_name = settings.text("source_table");
    const std::optional<Located> target = read_expression(settings, "target_transformation_expression");
    const Relationship* relationship = id && entity != nullptr ? resolve_relationship(*id, *entity, context) : nullptr;
    MappedTable* table = table_name ? resolve_table(*table_name, tables, context.diagnostics) : nullptr;
    if (relationship != nullptr && table != nullptr && target)
        table->relationships.push_back({relationship->id, *target});
}

void refuse_aliases(const std::vector<ListedTable>& tables, Diagnostics& diagnostics) {
    for (const ListedTable& listed : tables) {
        if (listed.table.key.size() < 2) continue;
        diagnostics.error(
            listed.table.key[1].span,
            "with 'allow_multiple_identifiers', several keys are aliases, which Tidemark does not support",
            "keep one entry, or set the flag to false for a composite key");
    }
}

void read_group(const Yaml& node, std::size_t number, Entity* entity, const MappingContext& context) {
    const Settings group(node, {"a mapping group", {"name", "allow_multiple_identifiers", "tables", "relationships"}},
                         context.diagnostics);
    const std::optional<Located> name = group.text("name");
    std::vector<ListedTable> tables;
    for (const Yaml& table : group.list("tables")) tables.push_back(read_mapped_table(table, entity, context));
    if (group.flag("allow_multiple_identifiers").value_or(false)) refuse_aliases(tables, context.diagnostics);
    if (group.is_spoiled("tables") && tables.empty()) return;
    for (const Yaml& relationship : group.list("relationships"))
        add_relationship(relationship, entity, tables, context);

    for (ListedTable& listed : tables) {
        listed.table.group = name ? name->text : std::to_string(number);
        if (listed.is_sound && entity != nullptr) entity->tables.push_back(std::move(listed.table));
    }
}

}  // namespace

void read_mapping(const Yaml& document, const MappingContext& context) {
    if (!document || document->kind == YamlNode::Kind::Null) return;
    Shape shape{"a mapping file", {"entity_id", "mapping_groups"}};
    const std::string fix = "move it into one of the 'mapping_groups'";
    shape.misplaced = {{"tables", fix}, {"relationships", fix}};
    const Settings file(document, shape, context.diagnostics);
    file.require("entity_id", "CUSTOMER");
    const std::optional<Located> id = file.text("entity_id");
    Entity* entity = id ? context.model.resolve_entity(*id, context.diagnostics) : nullptr;
    std::size_t number = 0;
    for (const Yaml& group : file.list("mapping_groups")) read_group(group, ++number, entity, context);
}

}  // namespace tidemark
