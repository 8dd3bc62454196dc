#include "graph/entity_objects.h"

#include <algorithm>

#include "base/text.h"

namespace tidemark {
namespace {

std::vector<const Relationship*> relationships_with(const Project& project, std::string Relationship::*end,
                                                    const Entity& entity) {
    std::vector<const Relationship*> found;
    for (const Relationship& relationship : project.relationships) {
        const bool whole = find_entity(project, relationship.source) != nullptr &&
                           find_entity(project, relationship.target) != nullptr;
        if (relationship.*end == entity.id.text && whole) found.push_back(&relationship);
    }
    return found;
}

}  // namespace

EntityObjects::EntityObjects(const Entity& entity)
    : current("view_" + lower(entity.id.text)),
      history(current + "_hist"),
      periods(current + "_scd2"),
      joined(current + "_with_rel"),
      changes(lower(entity.id.text) + "_desc"),
      as_of("f_" + lower(entity.id.text)) {}

RelationshipObjects::RelationshipObjects(const Relationship& relationship)
    : current("view_" + lower(relationship.id)), history("v_" + lower(relationship.id)) {}

const Entity* find_entity(const Project& project, const std::string& id) {
    const auto found = std::find_if(project.entities.begin(), project.entities.end(),
                                    [&](const Entity& entity) { return entity.id.text == id; });
    return found == project.entities.end() ? nullptr : &*found;
}

std::vector<const Relationship*> relationships_from(const Project& project, const Entity& source) {
    return relationships_with(project, &Relationship::source, source);
}

std::vector<const Relationship*> relationships_to(const Project& project, const Entity& target) {
    return relationships_with(project, &Relationship::target, target);
}

}  // namespace tidemark
