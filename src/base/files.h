#pragma once

#include <filesystem>
#include <string_view>

namespace tidemark {

// Creates the folders on the way. Throws Failure with the system's reason.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace tidemark
