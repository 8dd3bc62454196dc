#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "graph/query.h"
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

struct ModelNode {
    const SqlModel* model;
    ParsedQuery query;
};

// Another name for a table that somebody else writes.
struct WarehouseTableNode {
    const WarehouseTable* table;
};

struct ExtractedNode {
    const ExtractedTable* table;
};

struct Node {
    std::string name;
    Span span;
    std::variant<EntityNode, JoinedViewNode, ModelNode, WarehouseTableNode, ExtractedNode> content;
    const Block* block = nullptr;  // Null for an entity.
    std::vector<std::size_t> inputs{};
    std::vector<std::size_t> dependants{};
    bool reads_broken_block = false;  // So it cannot be bound, though it may be right itself.

    [[nodiscard]] Layer layer() const { return block == nullptr ? Layer::Silver : block->layer; }
    [[nodiscard]] bool is_hidden() const { return std::holds_alternative<JoinedViewNode>(content); }
    [[nodiscard]] bool is_written_outside() const { return std::holds_alternative<WarehouseTableNode>(content); }
    // In lower case. Empty unless it has `renamed_from`.
    [[nodiscard]] std::string former_name() const;
    // Whether it stores no rows, and only shows those of its inputs.
    [[nodiscard]] bool is_view() const;
};

// An object that a node keeps in the warehouse.
struct Provided {
    std::size_t node = 0;
    TableName name;
};

// The project's nodes, each after all that it reads. It points into the project, which must outlive it.
struct Graph {
    std::vector<Node> nodes;
    std::map<std::string, Provided> objects;                          // By name in lower case, without the schema.
    std::map<std::vector<std::string>, std::string> declared_tables;  // A DEFINE TABLE's name, by its table's.

    // The object that a name of one or more parts stands for, unless it is outside the project.
    [[nodiscard]] const Provided* find(const std::vector<std::string>& name) const;
    [[nodiscard]] const Provided* find(const MappedTable& table) const;
    // The nodes that store what they read of this one, directly or through views.
    [[nodiscard]] std::vector<const Node*> readers_of(const Node& node) const;
    // These nodes and, for each that is only a view, the ones whose rows it shows.
    [[nodiscard]] std::vector<std::size_t> behind(const std::vector<std::size_t>& inputs) const;
};

// A cycle is reported, and cut so that the order stays defined.
Graph build_graph(const Project& project, Diagnostics& diagnostics);

const std::string& schema_of(const Node& node, const Project& project);
std::string_view layer_name(Layer layer);

}  // namespace tidemark
