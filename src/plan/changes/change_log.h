#pragma once

#include <optional>
#include <vector>

#include "plan/load_plan.h"

namespace tidemark {

struct NodePlanner;

// What a node's loads changed: the old and the new form of each row, under the version that the load gave the node.
// It is kept only for dependants that can use it, and until all of them have. A write that is not logged makes them
// start from the whole again.
class ChangeLog {
public:
    explicit ChangeLog(NodePlanner& planner) : planner_(&planner) {}

    // Deploys the log with these of the node's columns, if anything can use it.
    void declare(const Columns& columns);
    [[nodiscard]] const Columns& columns() const { return columns_; }
    [[nodiscard]] bool is_kept() const { return !columns_.empty(); }

    // Logs a relation that has the log's columns.
    void add(const Sql& rows);
    // Says that the writes which `rows` counts are logged, provided that `condition` holds.
    void cover(Fact rows, const Sql& condition = boolean(true));

    // Say that somebody else has changed the node's rows, if the fact is set.
    void note_logged(Fact changed) { seen_.push_back(changed); }
    void note_unlogged(Fact changed) { unlogged_.push_back(changed); }

    // Whether the node's rows are other than before this load.
    [[nodiscard]] Sql any_change() const;
    // Adds the step that forgets what every dependant has seen. Gives the new value of `nodes.changes_since`,
    // from that and `nodes.version` as they are.
    Sql finish(const Sql& version, Sql since);

private:
    NodePlanner* planner_;
    Columns columns_;
    std::vector<std::pair<Fact, Sql>> covered_;
    std::vector<Sql> seen_;
    std::vector<Sql> unlogged_;
};

// The readers that can load in part, for which the log is kept.
std::vector<const Node*> partial_readers(const Graph& graph, const Node& node);

TableName change_log_of(const Node& node, const Planning& planning);

}  // namespace tidemark
