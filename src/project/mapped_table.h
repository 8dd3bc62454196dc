#pragma once

#include <optional>
#include <vector>

#include "project/block.h"
#include "project/connections_file.h"
#include "project/model_file.h"

namespace tidemark {

// What the mapping files refer to.
struct MappingContext {
    Model& model;
    const Connections& connections;
    std::optional<Located> batch_expression;  // The workflow's.
    std::vector<Block>& copies;               // Gains a block for each table that is in another database.
    Diagnostics& diagnostics;
};

struct ListedTable {
    MappedTable table;
    // False if a setting of the table itself has a mistake. An attribute that has one is only left out.
    bool is_sound = true;
};

// One item of a mapping group's `tables`. `entity` is null when the file's entity is unknown.
ListedTable read_mapped_table(const Yaml& node, const Entity* entity, const MappingContext& context);

}  // namespace tidemark
