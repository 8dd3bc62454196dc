#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tidemark {

// Whether a line of `text` that starts a block, as `DEFINE MART name` does, has its first word at `at`.
bool starts_block(std::string_view text, std::size_t at);

// Finds where each block's settings end, and turns them into plain YAML. Bytes are only replaced, never moved, so
// that an offset in the YAML is an offset in the file.
class BlockYaml {
public:
    explicit BlockYaml(std::string_view file_text) : text_(file_text), yaml_(file_text) {}

    // The YAML of the settings at `begin`, which is the end of a block's name. They stop before the query's AS,
    // a semicolon or the next block.
    std::string_view settings_at(std::size_t begin);

private:
    // Each of these takes the offset where something starts, and gives the one where it ends.
    std::size_t indented(std::size_t at, bool in_braces);
    std::size_t entry(std::size_t at);
    std::size_t plain_value(std::size_t at, bool is_prose);
    std::size_t brackets(std::size_t at, bool may_be_indented);
    std::size_t filler(std::size_t at);
    [[nodiscard]] std::size_t quoted(std::size_t at) const;
    [[nodiscard]] std::size_t deeper_lines(std::size_t at, std::size_t column) const;

    [[nodiscard]] bool starts_comment(std::size_t at) const;
    [[nodiscard]] bool ends_settings(std::size_t at) const;
    void blank(std::size_t begin, std::size_t end);

    std::string_view text_;
    std::string yaml_;
    std::size_t begin_ = 0;
};

}  // namespace tidemark
