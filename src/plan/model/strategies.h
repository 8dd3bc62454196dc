#pragma once

#include "plan/model/model_target.h"

// One function for each strategy. Each deploys the node's target, loads it from the input, and runs its tests.
namespace tidemark {

void plan_strategy(NodePlanner& planner, const ModelInput& input, const Strategy& strategy);

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Replace& replace);
void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Append& append);
void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Merge& merge);
void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Partitions& partitions);
void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Temporal& temporal);

}  // namespace tidemark
