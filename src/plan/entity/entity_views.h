#pragma once

#include "plan/entity/track_parts.h"

namespace tidemark {

// Declares every view of the entity but the joined one, and the views of the relationships that start at it.
void deploy_entity_views(NodePlanner& planner, const Entity& entity, const EntityTracks& tracks,
                         const StoredColumns& stored);

}  // namespace tidemark
