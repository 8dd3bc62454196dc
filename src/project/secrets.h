#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace tidemark {

struct ByteRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

// The parts of one line that a message must not show, in order. In any line that is the password of a URL. In a file
// that `holds_secrets` it is all but the keys and the values of harmless keys, since a password may stand under a
// misspelt key or in a line that is not valid YAML.
std::vector<ByteRange> secrets_in(std::string_view line, bool holds_secrets);

}  // namespace tidemark
