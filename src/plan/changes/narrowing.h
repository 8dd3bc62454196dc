#pragma once

#include <optional>
#include <string>

#include "plan/changes/lineage.h"
#include "plan/writers/partitioning.h"

namespace tidemark {

// The values of one column that the inputs' changes can have touched, old and new.
struct Touched {
    std::optional<PartitionSet> partitions;
    std::string obstacle;  // Why there is no such set.
};

// `inputs` are all the nodes behind the lineage, whether it mentions them or not.
Touched touched_partitions(NodePlanner& planner, const Lineage& lineage, const std::vector<std::size_t>& inputs,
                           const Partitioning& partitioning);

// Why a change of the input could never be narrowed to some values of the column. Empty if it could.
std::string lasting_obstacle(const Planning& planning, const Lineage& lineage, std::size_t input, const Column& column);

// A condition on a table's row: that the traced column leads to one of the partitions.
Sql leads_to(const Dialect& dialect, const Identifier& column, const TracedColumn& traced,
             const PartitionSet& partitions);

}  // namespace tidemark
