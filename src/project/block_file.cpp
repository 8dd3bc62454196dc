#include "project/block_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "project/block_syntax.h"
#include "project/expression.h"
#include "project/strategy_settings.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

const Shape table_shape{.noun = "DEFINE TABLE",
                        .keys = {"source", "batch_expression", "primary_key", "allow_shrink", "tags", "tests"},
                        .other_names = {{"unique_key", "primary_key"}}};
const Shape source_shape{.noun = "'source'", .keys = {"table", "path", "connection", "query"}};
const Shape tests_shape{.noun = "'tests'", .keys = {"not_null", "distinct", "expression"}};

// The settings of a map whose only entry is `key: value`.
Settings single_setting(const std::string& key, Yaml value, Diagnostics& diagnostics) {
    auto map = std::make_shared<YamlNode>();
    map->kind = YamlNode::Kind::Map;
    map->entries.push_back({{key, value->scalar.span}, std::move(value)});
    return {map, tests_shape, diagnostics};
}

void add_tests(const Settings& settings, Tests& tests) {
    Diagnostics& diagnostics = settings.diagnostics();
    for (Located& column : read_names(settings, "not_null")) tests.not_null.push_back(std::move(column));
    const std::vector<Yaml> distinct = settings.list("distinct");
    if (std::ranges::any_of(distinct, [](const Yaml& item) { return item->kind == YamlNode::Kind::List; })) {
        for (const Yaml& item : distinct) {
            tests.distinct.push_back(read_names(single_setting("distinct", item, diagnostics), "distinct"));
        }
    } else if (!distinct.empty()) {
        tests.distinct.push_back(read_names(settings, "distinct"));
    }
    for (const Located& text : settings.texts("expression")) {
        if (auto expression = checked_expression(text, diagnostics))
            tests.expressions.push_back(std::move(*expression));
    }
}

// Looked for before the other settings are read, as such a table has some that would be reported as unknown.
bool refuse_outside_source(const Yaml& node, Diagnostics& diagnostics) {
    Diagnostics unreported;
    const Settings source = Settings(node, table_shape, unreported).section("source", source_shape);
    for (const char* key : {"path", "connection", "query"}) {
        if (!source.has(key)) continue;
        diagnostics.error(source.place_of(key), fmt::format("a source with '{}' is not supported", key),
                          "load the data into the warehouse, and name it as 'source: {table: schema.name}'");
        return true;
    }
    return false;
}

WarehouseTable read_table(const Settings& settings, const Located& name) {
    Diagnostics& diagnostics = settings.diagnostics();
    if (!settings.has("source")) {
        if (!settings.is_spoiled("source")) {
            diagnostics.error(name.span, "DEFINE TABLE needs 'source'", "write it as 'source: {table: schema.name}'");
        }
        return {};
    }
    const Settings source = settings.section("source", source_shape);
    source.require("table", "schema.name");
    const std::optional<Located> table = source.text("table");
    if (table && name_parts(table->text).empty()) {
        diagnostics.error(table->span, fmt::format("{} is not the name of a table", in_quotes(*table)),
                          "write it as schema.name, with double quotes around a part that needs them");
    }
    return {table.value_or(Located{}), read_expression(settings, "batch_expression")};
}

std::optional<Block> read_block(WrittenBlock& written, Diagnostics& diagnostics) {
    const bool is_table = written.layer == Layer::Base;
    if (!written.has_readable_settings) return std::nullopt;
    if (is_table && refuse_outside_source(written.settings, diagnostics)) return std::nullopt;
    const std::size_t errors = diagnostics.error_count();
    const Settings settings(written.settings, is_table ? table_shape : sql_model_shape(), diagnostics);
    Block block;
    block.name = written.name;
    block.layer = written.layer;
    block.description = settings.description();
    for (Located& tag : read_names(settings, "tags")) block.tags.push_back(std::move(tag.text));
    for (const Yaml& tests : settings.list("tests")) add_tests({tests, tests_shape, diagnostics}, block.tests);
    if (is_table) {
        block.content = read_table(settings, written.name);
    } else {
        SqlModel model = read_sql_model(settings);
        if (written.query) model.query = std::move(*written.query);
        block.content = std::move(model);
    }
    if (written.is_broken || diagnostics.error_count() > errors) return std::nullopt;
    return block;
}

void report_repeated_name(const Located& name, const Span& first, Diagnostics& diagnostics) {
    diagnostics.error(
        name.span,
        fmt::format("{} is already defined at {}:{}", in_quotes(name), first.file->path, position_of(first).line),
        "rename one of them; names ignore case");
}

}  // namespace

Blocks read_blocks(const ProjectFolder& folder, Diagnostics& diagnostics) {
    Blocks blocks;
    std::map<std::string, Span> defined;
    for (const Located& path : folder.sql_files_under("models")) {
        const std::shared_ptr<const SourceFile> file = folder.read(path);
        if (!file) continue;
        for (WrittenBlock& written : split_blocks(file, diagnostics)) {
            std::optional<Block> block = read_block(written, diagnostics);
            const auto [first, is_new] = defined.emplace(lower(written.name.text), written.name.span);
            if (!is_new) {
                report_repeated_name(written.name, first->second, diagnostics);
            } else if (block) {
                blocks.sound.push_back(std::move(*block));
            } else {
                blocks.broken.push_back(written.name.text);
            }
        }
    }
    return blocks;
}

}  // namespace tidemark
