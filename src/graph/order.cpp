#include "graph/order.h"

#include <algorithm>

#include "base/text.h"

namespace tidemark {
namespace {

enum class Visit { Unseen, Open, Done };

struct Frame {
    std::size_t node = 0;
    std::size_t next_input = 0;
};

void report_cycle(const Graph& graph, const std::vector<Frame>& path, std::size_t start, Diagnostics& diagnostics) {
    std::vector<std::string> names;
    for (const Frame& frame : path) {
        if (frame.node == start || !names.empty()) names.push_back(graph.nodes[frame.node].name);
    }
    names.push_back(graph.nodes[start].name);
    diagnostics.error(graph.nodes[start].span, "these nodes read each other in a cycle: " + join(names, " -> "),
                      "make one of them read something else");
}

// Without recursion, since a chain of models may be longer than the stack is deep.
std::vector<std::size_t> inputs_first(Graph& graph, Diagnostics& diagnostics) {
    std::vector<std::size_t> order;
    std::vector<Visit> visits(graph.nodes.size(), Visit::Unseen);
    for (std::size_t root = 0; root < graph.nodes.size(); ++root) {
        if (visits[root] != Visit::Unseen) continue;
        std::vector<Frame> path{{root}};
        while (!path.empty()) {
            Frame& frame = path.back();
            visits[frame.node] = Visit::Open;
            std::vector<std::size_t>& inputs = graph.nodes[frame.node].inputs;
            if (frame.next_input == inputs.size()) {
                visits[frame.node] = Visit::Done;
                order.push_back(frame.node);
                path.pop_back();
                continue;
            }
            const std::size_t input = inputs[frame.next_input];
            if (visits[input] == Visit::Open) {
                report_cycle(graph, path, input, diagnostics);
                std::erase(inputs, input);
                continue;
            }
            ++frame.next_input;
            if (visits[input] == Visit::Unseen) path.push_back({input});
        }
    }
    return order;
}

}  // namespace

void put_in_order(Graph& graph, Diagnostics& diagnostics) {
    for (Node& node : graph.nodes) {
        std::sort(node.inputs.begin(), node.inputs.end());
        node.inputs.erase(std::unique(node.inputs.begin(), node.inputs.end()), node.inputs.end());
    }
    const std::vector<std::size_t> order = inputs_first(graph, diagnostics);
    std::vector<std::size_t> place(order.size());
    std::vector<Node> ordered;
    ordered.reserve(order.size());
    for (const std::size_t old_place : order) {
        place[old_place] = ordered.size();
        ordered.push_back(std::move(graph.nodes[old_place]));
        for (std::size_t& input : ordered.back().inputs) {
            input = place[input];
            ordered[input].dependants.push_back(place[old_place]);
        }
    }
    graph.nodes = std::move(ordered);
    for (auto& [name, object] : graph.objects) object.node = place[object.node];
}

}  // namespace tidemark
