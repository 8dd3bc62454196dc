#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "project/diagnostics.h"

namespace tidemark {

struct YamlNode;
using Yaml = std::shared_ptr<const YamlNode>;

// A YAML value with its place in the file. Aliases and merge keys are already resolved.
struct YamlNode {
    enum class Kind { Null, Scalar, List, Map };

    struct Entry {
        Located key;
        Yaml value;
        bool is_bare = false;  // A key in braces that no colon follows.
    };

    Kind kind = Kind::Null;
    // A scalar's text, without its quotes, or the word that spells a null. Of a list or map, only where it starts.
    Located scalar;
    std::vector<Yaml> items;
    std::vector<Entry> entries;  // In the file's order, repeated keys included.
    bool has_anchor = false;
};

// Parses one document from a range of a file. Null, after an error, if it is not valid or is past a limit.
Yaml parse_yaml(const Span& range, Diagnostics& diagnostics);

// The same, but parses `text`: the range's own text with some bytes replaced, so that every offset still holds.
Yaml parse_yaml(const Span& range, std::string_view text, Diagnostics& diagnostics);

// The same for a whole file. Null also if `file` is.
Yaml parse_yaml_file(const std::shared_ptr<const SourceFile>& file, Diagnostics& diagnostics);

}  // namespace tidemark
