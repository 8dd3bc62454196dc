#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/entity.h"
#include "project/yaml.h"

namespace tidemark {

struct Model {
    std::vector<Entity> entities;
    std::vector<Relationship> relationships;

    // What was left out for a mistake, so that a reference to it is not reported as a second one. In lower case:
    // the ids of entities and relationships, and `entity.attribute`.
    std::set<std::string> left_out;
    bool is_unreadable = false;

    [[nodiscard]] Entity* find_entity(const std::string& id);
    // The same, but reports an id that the model never declares.
    [[nodiscard]] Entity* resolve_entity(const Located& id, Diagnostics& diagnostics);
};

// `document` is null for a file that could not be parsed.
Model read_model(const Yaml& document, Diagnostics& diagnostics);

}  // namespace tidemark
