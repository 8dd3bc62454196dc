#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "extract/file_examiner.h"
#include "extract/files.h"

namespace tidemark {
namespace {

FileStamp stamp_of(const std::string& path, const FileExaminer& examiner) {
    try {
        const std::chrono::nanoseconds modified = std::filesystem::last_write_time(path).time_since_epoch();
        return {path, fmt::format("{}:{}", std::filesystem::file_size(path), modified.count())};
    } catch (const std::filesystem::filesystem_error& error) {
        examiner.refuse(fmt::format("cannot read {}: {}", path, error.code().message()),
                        "make `path` match only plain files");
    }
}

}  // namespace

std::vector<FileStamp> list_files(const ExtractedTable& table) {
    const auto& origin = std::get<FileOrigin>(table.origin);
    const std::string& glob = origin.glob.text;
    FileExaminer examiner(origin);
    if (glob.find("://") != std::string::npos) {
        examiner.refuse("`path` is a URL, and only local files are read", "copy the files to this machine");
    }

    std::error_code not_a_file;
    const std::string pattern = std::filesystem::is_regular_file(glob, not_a_file) ? literal_glob(glob) : glob;
    std::vector<Row> matches = examiner.query(
        sql("SELECT DISTINCT file FROM glob({glob}) ORDER BY 1", {{"glob", Sql::literal(pattern)}}), {glob});
    if (matches.empty()) {
        examiner.refuse(fmt::format("no file matches '{}'", glob), "a relative `path` starts at the project's folder");
    }
    if (origin.latest_only) matches = {matches.back()};

    std::vector<FileStamp> files;
    files.reserve(matches.size());
    for (const Row& match : matches) files.push_back(stamp_of(match[0].value_or(""), examiner));
    return files;
}

}  // namespace tidemark
