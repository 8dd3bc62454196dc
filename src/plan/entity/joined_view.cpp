#include "plan/entity/joined_view.h"

#include <fmt/core.h>

#include "graph/entity_objects.h"
#include "plan/columns.h"
#include "plan/entity/published.h"

namespace tidemark {
namespace {

void add_columns(ViewColumns& joined, const Dialect& dialect, const Entity& entity, const Sql& row,
                 const std::string& prefix) {
    const Columns columns = entity_columns(dialect, entity).columns();
    const std::vector<std::string> names = current_view_names(entity);
    for (std::size_t at = 0; at < columns.size(); ++at) {
        std::string name = names[at];
        while (joined.has(name)) name.insert(0, prefix);
        joined.add(name, columns[at].type, column_of(row, columns[at].name));
    }
}

}  // namespace

void plan_joined_view(NodePlanner& planner, const Entity& entity) {
    const Dialect& dialect = planner.dialect;
    const Project& project = planner.planning.project;
    const TableName current = published_name(planner.planning, EntityObjects(entity).current);
    const auto key_of = [&](const Entity& owner) { return entity_columns(dialect, owner).columns().front().name; };

    ViewColumns columns(dialect);
    add_columns(columns, dialect, entity, sql("e"), "");
    std::vector<Sql> from{sql("FROM {current} AS e", {{"current", current}})};
    for (const Relationship* relationship : relationships_to(project, entity)) {
        const Entity& source = *find_entity(project, relationship->source);
        const Columns ends = relationship_keys(dialect, *relationship).columns();
        const TableName links = published_name(planner.planning, RelationshipObjects(*relationship).current);
        const Sql link = Identifier{fmt::format("r{}", from.size())};
        const Sql row = Identifier{fmt::format("s{}", from.size())};
        add_columns(columns, dialect, source, row, relationship->name.text + "_");
        from.push_back(
            sql("LEFT JOIN {links} AS {r} ON {r}.{to} = e.{key}\nLEFT JOIN {source} AS {s} ON {s}.{source_key} = "
                "{r}.{from}",
                {{"links", links},
                 {"r", link},
                 {"s", row},
                 {"from", ends[0].name},
                 {"to", ends[1].name},
                 {"key", key_of(entity)},
                 {"source", published_name(planner.planning, EntityObjects(source).current)},
                 {"source_key", key_of(source)}}));

        const Fact strays = planner.steps.count(
            "unmatched", sql("count(DISTINCT r.{to})", {{"to", ends[1].name}}),
            sql("FROM {links} AS r\nLEFT JOIN {current} AS e ON e.{key} = r.{to}\nWHERE e.{key} IS NULL",
                {{"links", links}, {"current", current}, {"key", key_of(entity)}, {"to", ends[1].name}}));
        planner.steps.note(strays,
                           fmt::format("{}: {{}} of its targets match no key of {}", relationship->id, entity.id.text));
    }
    planner.deployment.view(
        columns.view(published_name(planner.planning, EntityObjects(entity).joined), Sql::join(from, "\n")));
}

}  // namespace tidemark
