#pragma once

#include <map>
#include <set>
#include <string>

#include "plan/load_plan.h"

namespace tidemark {

// A node whose rows have the key.
struct KeyHolder {
    std::size_t node = 0;
    std::string expression;  // Makes the key's text of one of its rows.
    auto operator<=>(const KeyHolder&) const = default;
};

struct KeyHolders {
    std::set<KeyHolder> sources;    // The node, and those that it has the key from. They could bring it back.
    std::set<KeyHolder> copies;     // Those that have it from any of these.
    std::set<std::size_t> readers;  // All that read a holder, however indirectly.
    std::map<std::size_t, std::string> untraced;  // Nodes that may still hold the key or its values, and why.
};

// Follows the node's key through plain columns, towards its sources and from there to all that reads them. Throws
// UsageError if the node has no key.
KeyHolders find_key_holders(const Planning& planning, std::size_t node);

}  // namespace tidemark
