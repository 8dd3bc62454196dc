#pragma once

#include <string>

#include "plan/changes/change_log.h"
#include "plan/changes/inputs.h"
#include "plan/load_plan.h"
#include "plan/objects/deployment.h"
#include "plan/step_builder.h"

namespace tidemark {

// The plan of one node while it is being made. The reader and the writers add their steps and objects to it.
struct NodePlanner {
    NodePlanner(const Node& node, const Planning& planning, bool discard_history);

    const Node& node;
    const Planning& planning;
    const Dialect& dialect;
    const LedgerTables ledger;
    const std::string id;
    const NodeRecord& record;
    const bool discard_history;

    LoadPlan plan;
    StepBuilder steps;
    Deployment deployment;
    const Inputs inputs;
    ChangeLog changes{*this};
    std::vector<Sql> outside_tables;  // Those that it reads, and that no node writes.
    // Facts that are true where the run time dated some history.
    std::vector<Sql> run_time_uses;
    bool may_use_run_time = false;
    Sql is_unerased = boolean(true);  // A condition on the rows that a model or a table reads.

    bool relies_on_marks = false;  // Whether a step has one as a literal.
    bool will_deploy = false;      // An earlier try at this plan found so.

    // Leaves the node and all its objects as they are.
    void skip(std::string reason);

    // A table of Tidemark's own, beside the ledger. `identity` tells it from the node's others of that role.
    [[nodiscard]] TableName own_table(std::string_view role, std::string_view identity = "") const;
    // One whose rows mean something only beside those of `principal`, and so go when those do.
    [[nodiscard]] WantedTable side_table(std::string_view role, const TableName& principal, const Columns& columns,
                                         const Columns& index, std::string_view identity = "") const;
    // A digest of a block's definition, and of the settings that it is loaded under.
    [[nodiscard]] std::string definition() const;
    // Whether to find out that a table has rows, which all but certainly holds for a node that has been loaded.
    [[nodiscard]] Asking asking_if_stored() const {
        return record.definition.empty() || deployment.has_changes() ? Asking::Pays : Asking::Wastes;
    }
    // Whether statements are slow, and the node's rows in the ledger will be as the command read them.
    [[nodiscard]] bool may_trust_ledger() const;
    // The ledger's rows of this node.
    [[nodiscard]] Sql is_mine() const;
};

std::string definition_of(const Node& node, const Planning& planning);

// What the names of all the tables that a node keeps beside the ledger start with. They fit every engine's limit.
std::string own_prefix(const std::string& id);
TableName own_table_of(const Node& node, const Planning& planning, std::string_view role,
                       std::string_view identity = "");

// Reports some of the rows by these columns, if the command asks for that.
void report_keys(NodePlanner& planner, const Columns& key, const Sql& rows);

// Whether the table has any row yet. A first load needs no comparing.
Fact measure_stored(NodePlanner& planner, const Sql& table);
// Whether the deployment just before the load leaves the table empty, so that there is no need to ask.
bool is_known_empty(const NodePlanner& planner, const TableName& table);

}  // namespace tidemark
