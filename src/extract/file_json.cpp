#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "extract/file_part.h"

namespace tidemark {
namespace {

constexpr std::size_t most_keys = 1600;  // PostgreSQL's limit on columns.

// DuckDB parses a fraction as a double, which keeps 15 digits. Longer ones pass through it as marked strings.
Sql with_long_numbers_marked(const Sql& document) {
    return sql(
        R"(
        CASE WHEN regexp_matches({document}, {long_number}) THEN array_to_string([
            CASE WHEN regexp_matches(token, '^-?[0-9]') THEN '"\u0001#' || token || '#\u0001"' ELSE token END
            FOR token IN regexp_extract_all({document}, {token})], '')
        ELSE {document} END)",
        {{"document", document},
         {"long_number", Sql::literal(R"([0-9.]{17}|[0-9][eE][-+]?[0-9]{3}\s*[,\]}])")},
         {"token", Sql::literal(R"("(?:[^"\\]|\\.)*"|-?[0-9][-+.0-9eE]*|[^"0-9-]+|-)")}});
}

// One row an object. The reader gives a file's array whole if a byte order mark stands before it.
Sql documents_of(const Sql& files) {
    return sql(
        R"(
        (SELECT _tm_file, unnest(if(starts_with(json, '['), json_extract({array}, '$[*]'), [json])) AS json
         FROM read_json_objects({files}, format = 'auto', filename = '_tm_file', hive_partitioning = false)))",
        {{"files", files}, {"array", with_long_numbers_marked(sql("CAST(json AS VARCHAR)"))}});
}

// Every key of every object, in the order of first appearance.
std::vector<std::string> find_keys(FileExaminer& examiner, const std::vector<std::string>& paths) {
    const Sql query = sql(
        R"(
        WITH shapes AS (
            SELECT starts_with(json, chr(123)) AS is_object, json_keys(json) AS keys,
                   min(position) AS position, min(_tm_file) AS file
            FROM (SELECT *, row_number() OVER () AS position FROM {documents})
            GROUP BY ALL
        ), checked AS (
            SELECT *, NOT is_object OR list_unique([lower(trim(key)) FOR key IN keys]) < len(keys) AS is_wrong
            FROM shapes
        )
        SELECT key, min(file) FILTER (is_wrong)
        FROM (SELECT *, unnest(if(is_object, keys, [NULL])) AS key, generate_subscripts(keys, 1) AS rank FROM checked)
        GROUP BY key
        ORDER BY min([position, rank])
        LIMIT {limit})",
        {{"documents", documents_of(path_list(paths))}, {"limit", Sql::number(most_keys + 1)}});
    std::vector<std::string> keys;
    for (const Row& row : examiner.query(query, paths)) {
        if (!row[0]) {
            examiner.refuse(row[1].value_or("") + ": a row is not a JSON object",
                            "give an array of objects, or one object a line");
        }
        if (row[1])
            examiner.refuse(*row[1] + ": an object has the same key twice, if letter case is ignored", "rename one");
        keys.push_back(*row[0]);
    }
    if (keys.size() > most_keys) {
        examiner.refuse(fmt::format("{}: the objects have over {}", paths.front(), counted(most_keys, "key")),
                        "each key becomes a column, so put those that vary under one key");
    }
    return keys;
}

Sql unmarked(const Sql& json) {
    return sql(R"(if(contains({json}, '\'), replace(replace({json}, '"\u0001#', ''), '#\u0001"', ''), {json}))",
               {{"json", json}});
}

// Most strings have no escape, and need not be parsed again.
Sql text_of(const Sql& json) {
    return sql(R"(CASE WHEN NOT starts_with({json}, '"') THEN {json} )"
               R"(WHEN contains({json}, '\') THEN json_extract_string({json}, '$') ELSE {json}[2:-2] END)",
               {{"json", json}});
}

Sql pointer_to(const std::string& key) {
    return Sql::literal("/" + replace_all(replace_all(key, "~", "~0"), "/", "~1"));
}

std::string name_of(const std::string& key) {
    return trim(key).empty() ? "column_1" : std::string(trim(key));
}

// Keys that differ only in letter case or blanks are one field.
std::vector<FileField> fields_of(const std::vector<std::string>& keys) {
    std::vector<FileField> fields;
    for (const std::string& key : keys) {
        if (std::ranges::any_of(fields, [&](const FileField& it) { return same_name(it.name, name_of(key)); }))
            continue;
        fields.push_back({.name = name_of(key),
                          .text = Identifier{fmt::format("text_{}", fields.size())},
                          .json = Identifier{fmt::format("json_{}", fields.size())}});
    }
    return fields;
}

// `members` has the value of each of `keys`.
Sql member_of(const FileField& field, const std::vector<std::string>& keys) {
    std::vector<Sql> members;
    for (std::int64_t at = 1; const std::string& key : keys) {
        if (same_name(name_of(key), field.name)) members.push_back(sql("members[{at}]", {{"at", Sql::number(at)}}));
        ++at;
    }
    return sql("nullif(CAST(coalesce({members}) AS VARCHAR), 'null')", {{"members", commas(members)}});
}

Sql rows_of(const Sql& files, const std::vector<std::string>& keys, const std::vector<FileField>& fields) {
    const auto named = [](const Sql& value, const Sql& name) {
        return sql("{value} AS {name}", {{"value", value}, {"name", name}});
    };
    return sql(
        R"(
        WITH parsed AS (
            SELECT _tm_file, json_extract({document}, [{pointers}]) AS members
            FROM {documents}
        ), found AS (SELECT _tm_file, {found} FROM parsed),
        exact AS (SELECT _tm_file, {exact} FROM found)
        SELECT *, {texts} FROM exact)",
        {{"document", with_long_numbers_marked(sql("CAST(json AS VARCHAR)"))},
         {"pointers", commas(each(keys, pointer_to))},
         {"documents", documents_of(files)},
         {"found", commas(each(fields, [&](const FileField& it) { return named(member_of(it, keys), it.json); }))},
         {"exact", commas(each(fields, [&](const FileField& it) { return named(unmarked(it.json), it.json); }))},
         {"texts", commas(each(fields, [&](const FileField& it) { return named(text_of(it.json), it.text); }))}});
}

}  // namespace

std::vector<FilePart> json_parts(FileExaminer& examiner, const std::vector<std::string>& paths,
                                 const std::optional<Sql>& live_glob) {
    const std::vector<std::string> keys = find_keys(examiner, paths);
    if (keys.empty()) return {};
    const std::vector<FileField> fields = fields_of(keys);
    return {{paths, rows_of(live_glob.value_or(path_list(paths)), keys, fields), fields}};
}

}  // namespace tidemark
