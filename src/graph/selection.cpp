#include "graph/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace tidemark {
namespace {

using Flags = std::vector<bool>;

std::vector<std::string> labels_of(const Node& node) {
    if (node.is_hidden()) return {};
    std::vector<std::string> labels{node.name};
    if (node.block == nullptr) return labels;
    for (const std::string& tag : node.block->tags) labels.push_back("tag:" + tag);
    return labels;
}

Flags matching(const Graph& graph, std::string_view pattern) {
    Flags matched(graph.nodes.size());
    std::vector<std::string> known;
    const std::string glob = lower(pattern);
    for (std::size_t at = 0; at < graph.nodes.size(); ++at) {
        for (const std::string& label : labels_of(graph.nodes[at])) {
            const bool same_sort = label.starts_with("tag:") == glob.starts_with("tag:");
            if (same_sort && fnmatch(glob.c_str(), lower(label).c_str(), 0) == 0) matched[at] = true;
            known.push_back(label);
        }
    }
    if (std::find(matched.begin(), matched.end(), true) != matched.end()) return matched;
    const std::string hint = did_you_mean(pattern, known);
    throw UsageError(
        fmt::format("no node matches '{}': {}", pattern, hint.empty() ? "`tidemark plan` lists them" : hint));
}

void add_reachable(const Graph& graph, const Flags& start, std::vector<std::size_t> Node::*edges, Flags& included) {
    Flags reached = start;
    std::vector<std::size_t> pending;
    for (std::size_t at = 0; at < start.size(); ++at) {
        if (start[at]) pending.push_back(at);
    }
    while (!pending.empty()) {
        const Node& node = graph.nodes[pending.back()];
        pending.pop_back();
        for (const std::size_t next : node.*edges) {
            if (!reached[next]) pending.push_back(next);
            reached[next] = true;
            included[next] = true;
        }
    }
}

}  // namespace

std::size_t node_named(const Graph& graph, const std::string& name) {
    const Flags matched = matching(graph, name);
    std::optional<std::size_t> found;
    for (std::size_t at = 0; at < matched.size(); ++at) {
        if (matched[at] && same_name(graph.nodes[at].name, name) && (!found || graph.nodes[at].block == nullptr))
            found = at;
    }
    if (!found) throw UsageError(fmt::format("'{}' is a pattern, and this command takes the name of one node", name));
    return *found;
}

Selection select_nodes(const Graph& graph, const std::vector<std::string>& selectors) {
    const std::size_t count = graph.nodes.size();
    Selection selection{Flags(count, selectors.empty()), Flags(count, selectors.empty())};
    for (std::string_view selector : selectors) {
        const bool with_inputs = selector.starts_with('+');
        if (with_inputs) selector.remove_prefix(1);
        const bool with_dependants = selector.ends_with('+');
        if (with_dependants) selector.remove_suffix(1);

        const Flags matched = matching(graph, selector);
        for (std::size_t at = 0; at < count; ++at) {
            if (matched[at]) selection.named[at] = selection.included[at] = true;
        }
        if (with_inputs) add_reachable(graph, matched, &Node::inputs, selection.included);
        if (with_dependants) add_reachable(graph, matched, &Node::dependants, selection.included);
    }
    for (std::size_t at = 0; at < count; ++at) {
        const Node& node = graph.nodes[at];
        const auto is_included = [&](std::size_t input) { return static_cast<bool>(selection.included[input]); };
        if (node.is_hidden() && std::any_of(node.inputs.begin(), node.inputs.end(), is_included))
            selection.included[at] = true;
    }
    return selection;
}

}  // namespace tidemark
