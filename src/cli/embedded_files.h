#pragma once

#include <span>
#include <string_view>

namespace tidemark {

struct EmbeddedFile {
    std::string_view path;  // From the repository's root: "examples/bookshop/model.yaml".
    std::string_view content;
};

// Every file under examples/ as it was when the program was built, in order of path.
std::span<const EmbeddedFile> embedded_files();

}  // namespace tidemark
