#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/diagnostics.h"

namespace tidemark {

inline constexpr std::size_t max_file_megabytes = 16;
inline constexpr std::size_t max_file_bytes = max_file_megabytes << 20U;

// The files of a project. A path is given from the project folder, and located where the user named it, if anywhere.
class ProjectFolder {
public:
    ProjectFolder(std::filesystem::path root, Diagnostics& diagnostics);

    [[nodiscard]] const std::filesystem::path& root() const { return root_; }
    [[nodiscard]] bool has(const std::string& path) const;
    [[nodiscard]] bool has_folder(const std::string& path) const;

    // `stem.yaml` or `stem.yml`. It is an error to have both.
    [[nodiscard]] std::optional<Located> find_yaml(const std::string& stem) const;
    // The `.yaml` and `.yml` files directly in a folder, by name, without hidden ones.
    [[nodiscard]] std::vector<Located> yaml_files_in(const Located& folder) const;
    // The `.sql` and `.sqlcad` files at any depth of a folder, by path, without hidden files and folders.
    [[nodiscard]] std::vector<Located> sql_files_under(const std::string& folder) const;

    // The text without a byte order mark, and with LF for CRLF. Null, after an error, if it cannot be had.
    [[nodiscard]] std::shared_ptr<SourceFile> read(const Located& path) const;

private:
    [[nodiscard]] std::vector<std::string> paths_in(const std::filesystem::path& folder) const;

    std::filesystem::path root_;
    Diagnostics& diagnostics_;
};

}  // namespace tidemark
