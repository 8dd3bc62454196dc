#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "extract/csv_layout.h"
#include "extract/file_part.h"

namespace tidemark {
namespace {

constexpr int lines_examined = 200;

Sql encoding_of(const FileOrigin& origin) {
    return Sql::literal(origin.encoding ? lower(origin.encoding->text) : "utf-8");
}

// DuckDB decompresses and decodes. Nothing is quoted, and the delimiter is one that no text has.
std::vector<std::string> first_lines(FileExaminer& examiner, const std::string& path) {
    const Sql query = sql(
        R"(
        SELECT line
        FROM read_csv({path}, columns = struct_pack(line := 'VARCHAR'), delim = chr(1) || chr(2), quote = '',
                      escape = '', header = false, auto_detect = false, strict_mode = false, parallel = false,
                      hive_partitioning = false, buffer_size = 2097152, encoding = {encoding})
        LIMIT {count})",
        {{"path", path_list({path})},
         {"encoding", encoding_of(examiner.origin())},
         {"count", Sql::number(std::int64_t{lines_examined} + examiner.origin().skipped_lines.value_or(0))}});
    std::vector<std::string> lines;
    for (const Row& row : examiner.query(query, {path})) lines.push_back(row[0].value_or(""));
    if (!lines.empty() && lines.front().find('\0') != std::string::npos) {
        examiner.refuse(path + ": the text has NUL characters", "set `encoding` to the file's own, such as utf-16");
    }
    return lines;
}

// A repeated name gets a number, as in `note`, `note_2`.
std::vector<FileField> fields_of(const CsvLayout& layout) {
    std::vector<FileField> fields;
    std::set<std::string> taken;
    for (const std::string& written : layout.names) {
        const std::string base = written.empty() ? fmt::format("column_{}", fields.size() + 1) : written;
        std::string name = base;
        for (int copy = 2; !taken.insert(lower(name)).second; ++copy) name = fmt::format("{}_{}", base, copy);
        fields.push_back({.name = name, .text = Identifier{name}, .is_named = !written.empty()});
    }
    return fields;
}

// Files that come later may order their columns in another way, so a view has DuckDB read each file's header.
Sql column_options(const CsvLayout& layout, const std::vector<FileField>& fields, bool by_name) {
    if (by_name) {
        return sql("skip = {above}, header = true, all_varchar = true, union_by_name = true, comment = ''",
                   {{"above", Sql::number(static_cast<std::int64_t>(layout.rows_above))}});
    }
    const auto columns = each(fields, [](const FileField& field) {
        return sql("{name} := 'VARCHAR'", {{"name", field.text}});
    });
    return sql("skip = {above}, header = false, auto_detect = false, columns = struct_pack({columns})",
               {{"above", Sql::number(static_cast<std::int64_t>(layout.rows_above) + (layout.has_header ? 1 : 0))},
                {"columns", commas(columns)}});
}

// Strict mode is the default. Asking for it as well as for a line end makes DuckDB skip every row.
Sql line_end_option(const CsvLayout& layout) {
    if (layout.line_end.empty()) return sql("strict_mode = true");
    return sql("new_line = {end}", {{"end", Sql::literal(layout.line_end)}});
}

Sql rows_of(const FileOrigin& origin, const Sql& files, const CsvLayout& layout, const std::vector<FileField>& fields,
            bool by_name) {
    const auto filled = each(fields, [&](const FileField& field) {
        return fields.size() == 1 ? sql("{text} IS NOT NULL", {{"text", field.text}})
                                  : sql("{text} <> ''", {{"text", field.text}});
    });
    return sql(
        R"(
        SELECT *
        FROM read_csv({files}, delim = {delimiter}, quote = '"', escape = '"', allow_quoted_nulls = false,
                      {line_end}, encoding = {encoding}, filename = '_tm_file', hive_partitioning = false,
                      {columns})
        WHERE {is_filled})",
        {{"files", files},
         {"delimiter", Sql::literal(layout.delimiter)},
         {"encoding", encoding_of(origin)},
         {"line_end", line_end_option(layout)},
         {"columns", column_options(layout, fields, by_name)},
         {"is_filled", any_of(filled)}});
}

// DuckDB takes the file's first line break for the end of every row, even inside quotes, where Excel writes another
// kind. With the wrong one it skips the whole file as the header.
CsvLayout with_line_end(FileExaminer& examiner, const std::string& path, CsvLayout layout) {
    if (!layout.begins_with_wrapped_cell || !layout.has_header) return layout;
    layout.line_end = R"(\r\n)";
    const Sql rows = rows_of(examiner.origin(), path_list({path}), layout, fields_of(layout), false);
    if (examiner.query(sql("{rows} LIMIT 1", {{"rows", rows}}), {path}).empty()) layout.line_end = R"(\n)";
    return layout;
}

// The files of one call of the reader.
struct Group {
    CsvLayout layout;
    std::vector<std::string> paths{};
    std::vector<FileField> fields{};

    [[nodiscard]] bool takes(const CsvLayout& other, bool by_name) const {
        return by_name ? other.delimiter == layout.delimiter && other.rows_above == layout.rows_above &&
                             other.line_end == layout.line_end
                       : other == layout;
    }

    void add_named_fields(const CsvLayout& other) {
        for (const FileField& field : fields_of(other)) {
            const auto is_same = [&](const FileField& known) { return same_name(known.name, field.name); };
            if (field.is_named && std::ranges::none_of(fields, is_same)) fields.push_back(field);
        }
    }
};

}  // namespace

std::vector<FilePart> csv_parts(FileExaminer& examiner, const std::vector<std::string>& paths, FileFormat format,
                                const std::optional<Sql>& live_glob) {
    const bool by_name = live_glob && examiner.origin().has_header.value_or(true);
    std::vector<Group> groups;
    for (const std::string& path : paths) {
        const CsvLayout layout =
            with_line_end(examiner, path, find_layout(examiner, path, format, first_lines(examiner, path)));
        if (layout.names.empty()) continue;
        auto group = std::ranges::find_if(groups, [&](const Group& it) { return it.takes(layout, by_name); });
        if (group == groups.end()) {
            group = groups.insert(group,
                                  {.layout = layout, .fields = by_name ? std::vector<FileField>{} : fields_of(layout)});
        }
        group->paths.push_back(path);
        if (by_name) group->add_named_fields(layout);
    }
    std::vector<FilePart> parts;
    for (const auto& [layout, files, fields] : groups) {
        const Sql rows = rows_of(examiner.origin(), live_glob.value_or(path_list(files)), layout, fields, by_name);
        parts.push_back({files, rows, fields, layout.delimiter});
    }
    return parts;
}

}  // namespace tidemark
