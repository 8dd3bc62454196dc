#include "graph/graph.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "graph/entity_objects.h"
#include "graph/order.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

class GraphBuilder {
public:
    GraphBuilder(const Project& project, Diagnostics& diagnostics) : project_(project), diagnostics_(diagnostics) {}

    Graph build() {
        for (const Entity& entity : project_.entities) add_entity(entity);
        for (Node& node : graph_.nodes) {
            std::visit([&](const auto& content) { link(node, content); }, node.content);
        }
        put_in_order(graph_, diagnostics_);
        return std::move(graph_);
    }

private:
    void add(Node node, const std::vector<std::string>& objects) {
        for (const std::string& object : objects) {
            const Provided provided{graph_.nodes.size(), {{schema_of(node, project_)}, {object}}};
            const auto [found, is_new] = graph_.objects.emplace(object, provided);
            if (is_new) continue;
            const std::size_t other = found->second.node;
            diagnostics_.error(
                node.span,
                fmt::format("'{}' and '{}' both need the name '{}'",
                            other < graph_.nodes.size() ? graph_.nodes[other].name : node.name, node.name, object),
                "rename one of them");
        }
        graph_.nodes.push_back(std::move(node));
    }

    void add_entity(const Entity& entity) {
        const EntityObjects names(entity);
        std::vector<std::string> objects{names.current, names.history, names.periods, names.changes, names.as_of};
        for (const Relationship* relationship : relationships_from(project_, entity)) {
            const RelationshipObjects views(*relationship);
            objects.insert(objects.end(), {views.current, views.history});
        }
        add({entity.id.text, entity.id.span, EntityNode{&entity}}, objects);
        add({names.joined, entity.id.span, JoinedViewNode{&entity}}, {names.joined});
    }

    void read(Node& node, const std::vector<std::string>& name) {
        if (const Provided* object = graph_.find(name)) node.inputs.push_back(object->node);
    }

    void link(Node& node, const EntityNode& content) {
        for (const MappedTable& table : content.entity->tables) read(node, name_parts(table.table.text));
    }

    void link(Node& node, const JoinedViewNode& content) {
        read(node, {EntityObjects(*content.entity).current});
        for (const Relationship* relationship : relationships_to(project_, *content.entity)) {
            read(node, {RelationshipObjects(*relationship).current});
        }
    }

    const Project& project_;
    Diagnostics& diagnostics_;
    Graph graph_;
};

}  // namespace

const Provided* Graph::find(const std::vector<std::string>& name) const {
    if (name.empty()) return nullptr;
    const auto found = objects.find(lower(name.back()));
    if (found == objects.end()) return nullptr;
    const bool same_schema = name.size() == 1 || same_name(name[name.size() - 2], found->second.name.schema.name);
    return same_schema ? &found->second : nullptr;
}

std::vector<std::size_t> Graph::behind(const std::vector<std::size_t>& inputs) const {
    std::set<std::size_t> reached;
    std::vector<std::size_t> pending = inputs;
    while (!pending.empty()) {
        const std::size_t at = pending.back();
        pending.pop_back();
        if (reached.insert(at).second && nodes[at].is_view())
            pending.insert(pending.end(), nodes[at].inputs.begin(), nodes[at].inputs.end());
    }
    return {reached.begin(), reached.end()};
}

Graph build_graph(const Project& project, Diagnostics& diagnostics) {
    return GraphBuilder(project, diagnostics).build();
}

const std::string& schema_of(const Node& /*node*/, const Project& project) {
    return project.warehouse.target_schema;
}

}  // namespace tidemark
