#include "project/mapped_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "project/expression.h"
#include "project/reading_settings.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

Shape table_shape() {
    Shape shape{"a mapped table", with_reading_keys({"table", "connection", "primary_keys", "ingestion_strategy",
                                                     "entity_effective_timestamp_expression", "where", "attributes"})};
    shape.other_names = {{"effective_datetime", "entity_effective_timestamp_expression"}};
    shape.misplaced = {{"relationships", "move it out of the table, to the level of 'tables'"},
                       {"batch_column", "use 'batch_expression'"}};
    return shape;
}

Shape attribute_shape() {
    return {
        "a mapped attribute",
        {"id", "transformation_expression", "where", "ingestion_strategy", "attribute_effective_timestamp_expression"}};
}

std::optional<std::string> resolve_field(const Located& id, const Entity& entity, const MappingContext& context) {
    std::vector<std::string> fields;
    std::vector<std::string> members;
    for (const Attribute& attribute : entity.attributes) {
        for (const Field& field : attribute.fields) {
            if (same_name(field.id.text, id.text)) return field.id.text;
            fields.push_back(field.id.text);
            if (same_name(attribute.id.text, id.text)) members.push_back(field.id.text);
        }
    }
    if (context.model.left_out.contains(lower(entity.id.text + "." + id.text))) return std::nullopt;
    if (members.empty()) {
        context.diagnostics.error(id.span,
                                  fmt::format("the entity '{}' has no attribute {}", entity.id.text, in_quotes(id)),
                                  fields.empty() ? "declare it in the model" : suggest(id.text, fields));
    } else {
        context.diagnostics.error(id.span, fmt::format("{} is a group", in_quotes(id)),
                                  "map its members: " + join(members, ", "));
    }
    return std::nullopt;
}

std::optional<Located> read_transformation(const Settings& settings) {
    const std::string key = "transformation_expression";
    // YAML's null and SQL's are spelt alike, and here the SQL is meant.
    const Yaml written = settings.find_written(key);
    if (written && same_name(written->scalar.text, "null")) return written->scalar;
    settings.require(key, "column_name");
    return read_expression(settings, key);
}

bool same_sql(const std::optional<Located>& left, const std::optional<Located>& right) {
    return left && right ? left->text == right->text : left.has_value() == right.has_value();
}

void add_field(const Settings& settings, const Entity* entity, MappedTable& table, const MappingContext& context) {
    const std::size_t errors_before = context.diagnostics.error_count();
    settings.require("id", "NAME");
    const std::optional<Located> id = settings.text("id");
    const std::optional<std::string> name =
        id && entity != nullptr ? resolve_field(*id, *entity, context) : std::nullopt;
    const std::optional<Located> expression = read_transformation(settings);
    const MappedField field{name.value_or(""), expression.value_or(Located{}), read_expression(settings, "where"),
                            read_expression(settings, "attribute_effective_timestamp_expression"),
                            read_ingestion(settings).value_or(table.ingestion)};
    if (!name || !expression || context.diagnostics.error_count() > errors_before) return;

    const bool is_repeat = std::ranges::any_of(table.fields, [&](const MappedField& earlier) {
        return earlier.field == field.field && earlier.ingestion == field.ingestion &&
               same_sql(earlier.where, field.where) &&
               same_sql(earlier.time ? earlier.time : table.time, field.time ? field.time : table.time);
    });
    if (is_repeat) {
        context.diagnostics.error(id->span, fmt::format("{} is mapped twice in this table", in_quotes(*id)),
                                  "remove one, or give each its own 'where'");
    } else {
        table.fields.push_back(field);
    }
}

Located read_table_name(const Settings& settings) {
    constexpr std::size_t most_parts = 3;
    settings.require("table", "stage.customers");
    const std::optional<Located> name = settings.text("table");
    if (!name) return {};
    const std::size_t parts = name_parts(name->text).size();
    if (parts > 0 && parts <= most_parts) return *name;
    settings.diagnostics().error(name->span, fmt::format("{} is not the name of a table", in_quotes(*name)),
                                 "write schema.table, with double quotes around a part that has blanks or symbols");
    return {};
}

std::vector<Located> read_key(const Settings& settings) {
    settings.require("primary_keys", "[customer_id]");
    std::vector<Located> key;
    for (const Located& written : settings.texts("primary_keys")) {
        const std::optional<Located> part = checked_expression(written, settings.diagnostics());
        // What follows may be the rest of an expression that YAML cut at a comma.
        if (!part) return {};
        key.push_back(*part);
    }
    if (settings.has("primary_keys") && settings.list("primary_keys").empty()) {
        settings.diagnostics().error(settings.place_of("primary_keys"), "'primary_keys' has only empty entries",
                                     "name a column");
    }
    return key;
}

void warn_of_soft_delete(const Located& where, Diagnostics& diagnostics) {
    for (const Token& token : tokenize(where.text)) {
        const std::string word = lower(token.text);
        if (word.find("delete") == std::string::npos && word.find("removed") == std::string::npos) continue;
        diagnostics.warning(where.part(token.offset, token.text.size()),
                            "this filter hides deleted rows, so a load by watermark never learns of a deletion",
                            "put the opposite condition in 'delete_when' instead");
        return;
    }
}

// Checks the settings that depend on the strategies of the table and its attributes together.
void settle_reading(const Settings& settings, MappedTable& table) {
    std::vector<Ingestion> strategies = {table.ingestion};
    for (const MappedField& field : table.fields) strategies.push_back(field.ingestion);

    if (std::ranges::none_of(strategies, reads_by_watermark)) {
        table.reading.batch_expression.reset();
    } else if (table.where) {
        warn_of_soft_delete(*table.where, settings.diagnostics());
    }
    if (table.reading.snapshot_by &&
        std::ranges::any_of(strategies, [](Ingestion one) { return one != Ingestion::Full; })) {
        settings.diagnostics().error(settings.place_of("snapshot_by"),
                                     "'snapshot_by' works only with the strategy FULL",
                                     "use FULL for the table and all its attributes, or remove this");
    }
}

std::string name_of_copy(const DatabaseOrigin& origin) {
    std::string name = lower(origin.connection->name + "__" + join(name_parts(origin.table->text), "__"));
    const auto is_symbol = [](char letter) { return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9'); };
    std::ranges::replace_if(name, is_symbol, '_');
    return name;
}

// Returns the name of the block, which all mappings of the table share.
std::string add_copy(const DatabaseOrigin& origin, const MappingContext& context) {
    const Located name{name_of_copy(origin), origin.table->span};
    const auto earlier = std::ranges::find(context.copies, name.text, [](const Block& copy) { return copy.name.text; });
    if (earlier == context.copies.end()) {
        ExtractedTable table;
        table.origin = origin;
        context.copies.push_back({name, Layer::Base, "", {}, {}, std::move(table)});
        return name.text;
    }
    const auto& other = std::get<DatabaseOrigin>(std::get<ExtractedTable>(earlier->content).origin);
    if (other.connection != origin.connection || name_parts(other.table->text) != name_parts(origin.table->text)) {
        context.diagnostics.error(
            name.span,
            fmt::format("this table and {} would both be copied as '{}'", in_quotes(*other.table), name.text),
            "spell them alike if they are one table, or else copy one with a DEFINE TABLE and map that");
    }
    return name.text;
}

}  // namespace

ListedTable read_mapped_table(const Yaml& node, const Entity* entity, const MappingContext& context) {
    Diagnostics& diagnostics = context.diagnostics;
    const Settings settings(node, table_shape(), diagnostics);
    const std::size_t errors_before = diagnostics.error_count();
    const std::optional<Located> connection = settings.text("connection");
    const std::optional<Whereabouts> place = connection ? context.connections.locate(*connection) : Whereabouts{};
    MappedTable table;
    table.table = read_table_name(settings);
    table.key = read_key(settings);
    table.ingestion = read_ingestion(settings).value_or(Ingestion::Full);
    table.time = read_expression(settings, "entity_effective_timestamp_expression");
    table.where = read_expression(settings, "where");
    table.reading.batch_expression = context.batch_expression;
    table.reading = read_reading(settings, table.reading);
    const bool is_sound =
        place && !table.table.text.empty() && !table.key.empty() && diagnostics.error_count() == errors_before;

    for (const Yaml& attribute : settings.list("attributes")) {
        add_field(Settings(attribute, attribute_shape(), diagnostics), entity, table, context);
    }
    settle_reading(settings, table);
    if (is_sound) warn_of_settings_without_cursor(settings, table.reading);
    if (is_sound && !place->is_warehouse) table.extracted_as = add_copy({place->source, table.table, {}}, context);
    return {std::move(table), is_sound};
}

}  // namespace tidemark
