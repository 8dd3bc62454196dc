#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "extract/file_part.h"

namespace tidemark {
namespace {

// DuckDB would give files of different schemas common types, which may round. So each schema is read by itself.
std::vector<std::vector<std::string>> group_by_schema(FileExaminer& examiner, const std::vector<std::string>& paths) {
    const Sql query = sql(
        R"(
        SELECT file_name,
               md5(CAST(list((name, type, num_children, converted_type, logical_type, precision, scale)
                             ORDER BY column_id) AS VARCHAR)),
               min(name) FILTER (precision > 38)
        FROM parquet_schema({files})
        GROUP BY file_name
        ORDER BY file_name)",
        {{"files", path_list(paths)}});
    std::map<Value, std::size_t> group_of;
    std::vector<std::vector<std::string>> groups;
    for (const Row& row : examiner.query(query, paths)) {
        const std::string path = row[0].value_or("");
        if (row[2]) {
            examiner.refuse(
                fmt::format("{}: '{}' is a decimal of over 38 digits, which would be rounded", path, *row[2]),
                "write that column as text");
        }
        const auto [group, is_new] = group_of.emplace(row[1], groups.size());
        if (is_new) groups.emplace_back();
        groups[group->second].push_back(path);
    }
    return groups;
}

FilePart part_of(FileExaminer& examiner, const std::vector<std::string>& paths, const Sql& files, bool by_name) {
    FilePart part{paths,
                  sql("SELECT * FROM read_parquet({files}, filename = '_tm_file', hive_partitioning = false, "
                      "union_by_name = {by_name})",
                      {{"files", files}, {"by_name", boolean(by_name)}}),
                  {}};
    for (const auto& [name, type] : examiner.describe(part.rows, paths)) {
        if (name.name == "_tm_file") continue;
        part.fields.push_back({.name = std::string(trim(name.name)),
                               .text = sql("CAST({name} AS VARCHAR)", {{"name", name}}),
                               .value = name,
                               .type = type});
    }
    return part;
}

// A view has only the types that DuckDB finds for all the files together.
void check_fit(const FileExaminer& examiner, const FilePart& part, const FilePart& view) {
    for (const FileField& field : part.fields) {
        const FileField* common = view.find(field.name);
        if (common == nullptr || holds_all(common->type.value_or(Type{}), field.type.value_or(Type{}))) continue;
        examiner.refuse(fmt::format("{}: '{}' has another type in other files, and a view could change its values",
                                    part.paths.front(), field.name),
                        "remove `materialization: view`");
    }
}

}  // namespace

std::vector<FilePart> parquet_parts(FileExaminer& examiner, const std::vector<std::string>& paths,
                                    const std::optional<Sql>& live_glob) {
    const std::vector<std::vector<std::string>> groups = group_by_schema(examiner, paths);

    std::vector<FilePart> parts;
    parts.reserve(groups.size());
    for (const auto& group : groups) parts.push_back(part_of(examiner, group, path_list(group), false));
    if (!live_glob) return parts;
    const FilePart view = part_of(examiner, paths, *live_glob, true);
    for (const FilePart& part : parts) check_fit(examiner, part, view);
    return {view};
}

}  // namespace tidemark
