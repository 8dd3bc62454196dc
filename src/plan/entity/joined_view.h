#pragma once

#include "plan/node_planner.h"

namespace tidemark {

// Deploys `view_E_with_rel`. Its load counts the targets of relationships to the entity that match none of its keys.
void plan_joined_view(NodePlanner& planner, const Entity& entity);

}  // namespace tidemark
