#include "base/files.h"

#include <fmt/core.h>

#include <fstream>

#include "base/errors.h"

namespace tidemark {

void write_file(const std::filesystem::path& path, std::string_view content) {
    // If a folder cannot be made, opening the file says so.
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream file(path, std::ios::binary);
    file << content;
    file.close();
    if (!file) throw Failure(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
}

}  // namespace tidemark
