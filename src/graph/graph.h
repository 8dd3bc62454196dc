#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "project/project.h"

namespace tidemark {

struct EntityNode {
    const Entity* entity;
};

// `view_E_with_rel`, which reads several entities, so that it can belong to none of them. Users never name it: it
// runs whenever one of its inputs does.
struct JoinedViewNode {
    const Entity* entity;
};

struct Node {
    std::string name;
    Span span;
    std::variant<EntityNode, JoinedViewNode> content;
    std::vector<std::size_t> inputs{};
    std::vector<std::size_t> dependants{};

    [[nodiscard]] bool is_view() const { return is_hidden(); }
    [[nodiscard]] bool is_hidden() const { return std::holds_alternative<JoinedViewNode>(content); }
};

// An object that a node keeps in the warehouse.
struct Provided {
    std::size_t node = 0;
    TableName name;
};

// The project's nodes, each after all that it reads. It points into the project, which must outlive it.
struct Graph {
    std::vector<Node> nodes;
    std::map<std::string, Provided> objects;  // By name in lower case, without the schema.

    // The object that a name of one or more parts stands for, unless it is outside the project.
    [[nodiscard]] const Provided* find(const std::vector<std::string>& name) const;
    // These nodes and, for each that is only a view, the ones whose rows it shows.
    [[nodiscard]] std::vector<std::size_t> behind(const std::vector<std::size_t>& inputs) const;
};

// A cycle is reported, and cut so that the order stays defined.
Graph build_graph(const Project& project, Diagnostics& diagnostics);

const std::string& schema_of(const Node& node, const Project& project);

}  // namespace tidemark
