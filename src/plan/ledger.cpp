#include "plan/ledger.h"

#include <array>

#include "base/text.h"
#include "plan/table_shape.h"

namespace tidemark {
namespace {

constexpr std::array<std::string_view, 4> kind_names{"table", "view", "function", "other"};

// A node's id has its schema, whose name may hold anything.
std::string on_one_line(std::string_view node) {
    return replace_all(replace_all(node, "%", "%25"), "\n", "%0A");
}

std::string from_one_line(std::string_view line) {
    return replace_all(replace_all(line, "%0A", "\n"), "%25", "%");
}

}  // namespace

LedgerTables::LedgerTables(const Identifier& schema)
    : schema(schema),
      format{schema, {"ledger_format"}},
      nodes{schema, {"nodes"}},
      objects{schema, {"objects"}},
      tracks{schema, {"tracks"}},
      marks{schema, {"marks"}},
      files{schema, {"files"}},
      suppressions{schema, {"suppressions"}},
      runs{schema, {"runs"}},
      batch_history{schema, {"batch_history"}} {}

Sql create_schema(const Identifier& schema) {
    return sql("CREATE SCHEMA IF NOT EXISTS {schema}", {{"schema", schema}});
}

std::vector<Sql> create_ledger(const LedgerTables& tables, const Dialect& dialect) {
    const auto text = [](const char* name) { return Column{{name}, Type::text()}; };
    const auto number = [](const char* name) { return Column{{name}, Type::integer()}; };
    const auto time = [](const char* name) { return Column{{name}, Type::timestamp()}; };

    std::vector<Sql> statements{
        create_table_statement(tables.format, {number("format")}, dialect),
        create_table_statement(tables.nodes,
                               {text("node"), number("version"), number("changes_since"), text("definition"),
                                text("inputs"), time("dated_at"), time("loaded_at")},
                               dialect),
        create_table_statement(
            tables.objects,
            {text("node"), text("schema_name"), text("object_name"), text("kind"), text("keeping"), text("definition")},
            dialect),
        create_table_statement(
            tables.tracks,
            {text("node"), number("position"), text("schema_name"), text("table_name"), text("source"), text("rules"),
             text("key_definition"), text("field"), time("fed_until")},
            dialect),
        create_table_statement(tables.marks,
                               {text("node"), text("source"), text("definition"), text("cursor_definition"),
                                number("inputs_version"), text("mark"), text("next_mark"), time("next_mark_at"),
                                time("safe_clock"), time("reconciled_at"), number("source_rows")},
                               dialect),
        create_table_statement(tables.files, {text("node"), text("path"), text("stamp")}, dialect),
        create_table_statement(tables.suppressions, {text("node"), text("key_expression"), text("key_hash")}, dialect),
        create_table_statement(tables.runs,
                               {text("node"), time("started_at"), text("result"), number("rows_inserted"),
                                number("rows_updated"), number("rows_deleted"), number("milliseconds"), text("reason")},
                               dialect),
        create_table_statement(tables.batch_history,
                               {text("node"), text("source_table"), text("attribute"), time("start_tmstp"),
                                time("end_tmstp"), text("row_st"), time("popln_tmstp"), number("master_proc_key"),
                                number("proc_key"), number("procinst_key")},
                               dialect),
        sql("INSERT INTO {table} SELECT {format} WHERE NOT EXISTS (SELECT 1 FROM {table})",
            {{"table", tables.format}, {"format", Sql::number(ledger_format)}}),
    };
    if (dialect.traits().wants_indexes) {
        statements.push_back(
            sql("CREATE UNIQUE INDEX IF NOT EXISTS nodes_by_name ON {table} (node)", {{"table", tables.nodes}}));
        statements.push_back(sql("CREATE INDEX IF NOT EXISTS running_batches ON {table} (node) WHERE row_st = 'R'",
                                 {{"table", tables.batch_history}}));
    }
    for (Sql& helper : dialect.create_helpers()) statements.push_back(std::move(helper));
    return statements;
}

std::string_view kind_name(ObjectKind kind) {
    return kind_names.at(static_cast<std::size_t>(kind));
}

ObjectKind kind_named(std::string_view name) {
    for (const ObjectKind kind : {ObjectKind::Table, ObjectKind::View, ObjectKind::Function}) {
        if (kind_name(kind) == name) return kind;
    }
    return ObjectKind::Other;
}

std::string to_text(const InputVersions& versions) {
    std::string text;
    for (const auto& [node, version] : versions) text += std::to_string(version) + " " + on_one_line(node) + "\n";
    return text;
}

InputVersions input_versions_from(std::string_view text) {
    InputVersions versions;
    for (const std::string& line : split(text, '\n')) {
        if (!line.empty()) versions[from_one_line(line.substr(line.find(' ') + 1))] = std::stoll(line);
    }
    return versions;
}

const NodeRecord& LedgerState::of(const std::string& node) const {
    static const NodeRecord unknown;
    const auto found = nodes.find(node);
    return found == nodes.end() ? unknown : found->second;
}

}  // namespace tidemark
