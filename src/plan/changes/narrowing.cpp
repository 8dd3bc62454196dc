#include "plan/changes/narrowing.h"

#include <fmt/core.h>

#include "base/text.h"
#include "graph/entity_objects.h"
#include "plan/columns.h"
#include "plan/entity/published.h"
#include "sql/conversion.h"

namespace tidemark {
namespace {

Sql floored(const Dialect& dialect, Sql value, const std::vector<std::string>& floors) {
    for (const std::string& unit : floors) {
        value = unit == "date" ? dialect.cast(value, Type::date())
                               : sql("date_trunc({unit}, {value})", {{"unit", Sql::literal(unit)}, {"value", value}});
    }
    return value;
}

// The longest that flooring to a unit can move a time back, with an hour to spare for a change of the clocks.
std::optional<int> reach_in_hours(const std::string& unit) {
    static const std::map<std::string, int> hours{{"second", 2},
                                                  {"minute", 2},
                                                  {"hour", 2},
                                                  {"day", 25},
                                                  {"date", 25},
                                                  {"week", 169},
                                                  {"month", 31 * 24 + 1},
                                                  {"quarter", 92 * 24 + 1},
                                                  {"year", 366 * 24 + 1}};
    const auto found = hours.find(unit);
    return found == hours.end() ? std::nullopt : std::optional(found->second);
}

// An entity logs only its key, which each of its views has under the entity's own name.
std::string logged_name(const Planning& planning, const Origin& origin) {
    const auto* entity = std::get_if<EntityNode>(&planning.graph.nodes[origin.node].content);
    if (entity == nullptr) return origin.traced.column;
    return same_name(origin.traced.column, key_name(entity->entity->id.text)) ? entity_key_column().name.name : "";
}

// Where types differ, the query may have converted the value in a way that is not repeated here.
bool converts_plainly(const Type& logged, const Origin& origin, const Type& result) {
    if (!origin.traced.floors.empty()) return logged.is_time() && result.is_time();
    if (logged.kind == Type::Kind::Float || logged.kind == Type::Kind::Other) return false;
    return holds_all(result, logged) && (result.kind != Type::Kind::Text || logged.kind == Type::Kind::Text);
}

std::string untraced(const std::string& column, const std::string& cause) {
    return fmt::format("'{}' cannot be traced to it: {}", column, cause);
}

}  // namespace

std::string lasting_obstacle(const Planning& planning, const Lineage& lineage, std::size_t input,
                             const Column& column) {
    if (const auto cause = lineage.untraced.find(input); cause != lineage.untraced.end())
        return untraced(column.name.name, cause->second);
    const auto* model = std::get_if<ModelNode>(&planning.graph.nodes[input].content);
    if (model != nullptr && std::holds_alternative<strategy::Replace>(model->model->strategy))
        return "it is rewritten as a whole";
    for (const Origin& origin : lineage.origins) {
        if (origin.node != input) continue;
        if (logged_name(planning, origin).empty()) return "an entity logs only its key";
        const Columns columns = published_columns(planning, origin.object);
        const Column* source = find_column(columns, origin.traced.column);
        if (source != nullptr && !converts_plainly(source->type, origin, column.type))
            return fmt::format("the type of its column '{}' cannot be traced", origin.traced.column);
    }
    return "";
}

Touched touched_partitions(NodePlanner& planner, const Lineage& lineage, const std::vector<std::size_t>& inputs,
                           const Partitioning& partitioning) {
    const Dialect& dialect = planner.dialect;
    const std::string& column = partitioning.column.name.name;
    std::vector<Sql> values;
    for (const std::size_t input : planner.inputs.changed_among(inputs)) {
        const Node& node = planner.planning.graph.nodes[input];
        if (node.is_view()) return {{}, fmt::format("the view {} changed", node.name)};
        if (const auto cause = lineage.untraced.find(input); cause != lineage.untraced.end()) {
            return {{}, fmt::format("{} changed, and {}", node.name, untraced(column, cause->second))};
        }
        const std::optional<Sql> changes = planner.inputs.unseen_changes(input);
        const Columns logged = changes ? planner.inputs.logged_columns(input) : Columns{};
        if (logged.empty())
            return {{}, fmt::format("{} was rewritten as a whole, or its changes are no longer kept", node.name)};

        const std::size_t known = values.size();
        for (const Origin& origin : lineage.origins) {
            if (origin.node != input) continue;
            const Column* source = find_column(logged, logged_name(planner.planning, origin));
            if (source == nullptr || !converts_plainly(source->type, origin, partitioning.column.type)) {
                return {{},
                        fmt::format("the changes of {} do not show its column '{}' as '{}' has it", node.name,
                                    origin.traced.column, column)};
            }
            const Sql value =
                dialect.cast(floored(dialect, source->name, origin.traced.floors), partitioning.column.type);
            values.push_back(sql("SELECT {partition} AS _tm_partition FROM {changes} AS c",
                                 {{"partition", partitioning.of(dialect, value)}, {"changes", *changes}}));
        }
        if (values.size() == known)
            return {{}, fmt::format("{} changed, and the query does not show how it is read", node.name)};
    }
    if (values.empty()) return {{}, "it reads other nodes than before"};
    const Sql distinct =
        sql("SELECT DISTINCT _tm_partition\nFROM {values} AS v", {{"values", subquery(union_all(values))}});
    // An entity uses them in two statements at most, and a model in many.
    return {PartitionSet(planner.steps, partitioning,
                         planner.steps.stage_light("touched", distinct, planner.node.block == nullptr)),
            ""};
}

Sql leads_to(const Dialect& dialect, const Identifier& column, const TracedColumn& traced,
             const PartitionSet& partitions) {
    const Partitioning& partitioning = partitions.partitioning();
    if (traced.floors.empty()) return partitions.holds(dialect, column);
    std::vector<std::string> units = traced.floors;
    if (partitioning.granularity) units.emplace_back(unit_name(*partitioning.granularity));
    int reach = 0;
    for (const std::string& unit : units) {
        const std::optional<int> hours = reach_in_hours(unit);
        if (!hours) return boolean(true);
        reach += *hours;
    }
    const Sql bounds = sql("{column} >= {first} AND {column} < {end}",
                           {{"column", column},
                            {"first", partitions.first()},
                            {"end", dialect.shifted(partitions.last(), partitioning.type(), Direction::Later,
                                                    {reach, Interval::Unit::Hour})}});
    return partitions.holds(dialect, dialect.cast(floored(dialect, column, traced.floors), partitioning.column.type),
                            bounds, column);
}

}  // namespace tidemark
