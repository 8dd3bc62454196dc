#include "run/workspace.h"

#include <set>

namespace tidemark {

std::unique_ptr<Dialect> Workspace::dialect(Runner runner) const {
    if (std::holds_alternative<DuckDbSettings>(project.warehouse.database)) return duckdb_dialect(runner);
    return postgres_dialect({project.warehouse.metadata_schema});
}

std::vector<Identifier> Workspace::schemas() const {
    std::set<Identifier> needed{{project.warehouse.metadata_schema}};
    for (const Node& node : graph.nodes) {
        if (!std::holds_alternative<WarehouseTableNode>(node.content)) needed.insert({schema_of(node, project)});
    }
    return {needed.begin(), needed.end()};
}

std::unique_ptr<Workspace> open_workspace(const std::filesystem::path& folder, const std::string& connection,
                                          Diagnostics& diagnostics) {
    std::optional<Project> project = read_project(folder, connection, diagnostics);
    if (!project) return nullptr;
    auto workspace = std::make_unique<Workspace>(Workspace{std::move(*project), {}});
    workspace->graph = build_graph(workspace->project, diagnostics);
    return workspace;
}

}  // namespace tidemark
