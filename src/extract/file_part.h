#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "extract/file_examiner.h"

namespace tidemark {

// A column of a FilePart. Its expressions are over the part's rows.
struct FileField {
    std::string name;
    Sql text;                    // As the file spells it.
    Sql json{};                  // From a JSON file, the value as JSON.
    Sql value{};                 // Of `type`.
    std::optional<Type> type{};  // Nothing while undecided, and for a column without values.
    bool is_named = true;        // Otherwise it is a column only if it has values.
};

// Files that one call of a reader can read.
struct FilePart {
    std::vector<std::string> paths;
    Sql rows;  // Has the file's path as `_tm_file`.
    std::vector<FileField> fields;
    std::string delimiter{};

    // Ignores letter case. Null if there is no such field.
    [[nodiscard]] const FileField* find(std::string_view name) const {
        const auto field = std::ranges::find_if(fields, [&](const FileField& it) { return same_name(it.name, name); });
        return field == fields.end() ? nullptr : &*field;
    }
};

// Each of these sorts `paths` into parts. With a `live_glob`, the rows are those of whatever files match it, and hold
// for all the files only if there is one part. Only Parquet's fields come with types.
std::vector<FilePart> csv_parts(FileExaminer& examiner, const std::vector<std::string>& paths, FileFormat format,
                                const std::optional<Sql>& live_glob);
std::vector<FilePart> json_parts(FileExaminer& examiner, const std::vector<std::string>& paths,
                                 const std::optional<Sql>& live_glob);
std::vector<FilePart> parquet_parts(FileExaminer& examiner, const std::vector<std::string>& paths,
                                    const std::optional<Sql>& live_glob);

}  // namespace tidemark
