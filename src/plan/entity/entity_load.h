#pragma once

#include "plan/node_planner.h"

namespace tidemark {

// Loads every table that is mapped to the entity, and deploys its views and those of its relationships.
void plan_entity(NodePlanner& planner, const Entity& entity);

}  // namespace tidemark
