#include "project/source_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "base/text.h"

namespace tidemark {

namespace fs = std::filesystem;

ProjectFolder::ProjectFolder(fs::path root, Diagnostics& diagnostics)
    : root_(std::move(root)), diagnostics_(diagnostics) {}

bool ProjectFolder::has(const std::string& path) const {
    std::error_code ignored;
    // A dangling link counts, so that reading it fails and no default silently takes its place.
    return fs::exists(fs::symlink_status(root_ / path, ignored));
}

bool ProjectFolder::has_folder(const std::string& path) const {
    std::error_code ignored;
    return fs::is_directory(root_ / path, ignored);
}

std::optional<Located> ProjectFolder::find_yaml(const std::string& stem) const {
    std::vector<std::string> found = paths_in("");
    std::erase_if(found, [&](const std::string& path) {
        return !same_name(path, stem + ".yaml") && !same_name(path, stem + ".yml");
    });
    if (found.empty()) return std::nullopt;
    if (found.size() > 1) {
        diagnostics_.error({}, fmt::format("the project has both {} and {}", found[0], found[1]), "remove one of them");
    }
    return Located{found[0], {}};
}

std::vector<Located> ProjectFolder::yaml_files_in(const Located& folder) const {
    std::vector<Located> files;
    for (const std::string& path : paths_in(folder.text)) {
        const std::string name = lower(fs::path(path).filename().string());
        if (!name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))) {
            files.push_back({path, folder.span});
        }
    }
    return files;
}

std::vector<Located> ProjectFolder::sql_files_under(const std::string& folder) const {
    std::vector<Located> files;
    for (const std::string& path : paths_in(folder)) {
        const std::string name = lower(path.substr(path.rfind('/') + 1));
        if (name.starts_with('.')) continue;
        if (has_folder(path)) {
            std::ranges::move(sql_files_under(path), std::back_inserter(files));
        } else if (name.ends_with(".sql") || name.ends_with(".sqlcad")) {
            files.push_back({path, {}});
        }
    }
    return files;
}

std::vector<std::string> ProjectFolder::paths_in(const fs::path& folder) const {
    std::vector<std::string> paths;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(root_ / folder, error)) {
        paths.push_back((folder / entry.path().filename()).lexically_normal().string());
    }
    if (error && has_folder(folder)) {
        diagnostics_.error({}, fmt::format("cannot list '{}': {}", (root_ / folder).string(), error.message()));
    }
    std::ranges::sort(paths);
    return paths;
}

std::shared_ptr<SourceFile> ProjectFolder::read(const Located& path) const {
    const auto refuse = [&](std::string_view reason, const std::string& fix) {
        diagnostics_.error(path.span, fmt::format("the file {} {}", in_quotes(path), reason), fix);
        return nullptr;
    };
    if (!has(path.text)) {
        const std::string nearest = did_you_mean(path.text, paths_in(fs::path(path.text).parent_path()));
        return refuse("does not exist", nearest.empty() ? "paths start at the project folder" : nearest);
    }
    std::error_code error;
    const std::uintmax_t size = fs::file_size(root_ / path.text, error);
    if (error) return refuse("cannot be read: " + error.message(), "");
    if (size > max_file_bytes) {
        return refuse(fmt::format("is larger than {} MB", max_file_megabytes), "that is the limit for a project file");
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(root_ / path.text, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
        return refuse("cannot be read", "check its permissions");
    }
    if (bytes.find('\0') != std::string::npos) return refuse("is not UTF-8 text", "save it as UTF-8");

    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
    return std::make_shared<SourceFile>(
        SourceFile{fs::path(path.text).lexically_normal().string(), replace_all(bytes, "\r\n", "\n")});
}

}  // namespace tidemark
