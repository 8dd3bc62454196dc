#pragma once

#include "plan/node_planner.h"

namespace tidemark {

void plan_model(NodePlanner& planner, const ModelNode& model);

// Nothing is written: the load only checks that the table can be read, and runs its tests.
void plan_warehouse_table(NodePlanner& planner, const WarehouseTable& table);

}  // namespace tidemark
