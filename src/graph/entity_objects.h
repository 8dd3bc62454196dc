#pragma once

#include <string>
#include <vector>

#include "project/project.h"

// What an entity's objects are called, in lower case and before any engine cuts them.
namespace tidemark {

struct EntityObjects {
    explicit EntityObjects(const Entity& entity);

    std::string current;
    std::string history;
    std::string periods;
    std::string joined;
    std::string changes;
    std::string as_of;
};

struct RelationshipObjects {
    explicit RelationshipObjects(const Relationship& relationship);

    std::string current;
    std::string history;
};

const Entity* find_entity(const Project& project, const std::string& id);
std::vector<const Relationship*> relationships_from(const Project& project, const Entity& source);
std::vector<const Relationship*> relationships_to(const Project& project, const Entity& target);

}  // namespace tidemark
