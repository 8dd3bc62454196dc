#pragma once

#include "project/mapped_table.h"

namespace tidemark {

// Appends the file's tables to its entity in the context's model. `document` is null if it could not be parsed.
void read_mapping(const Yaml& document, const MappingContext& context);

}  // namespace tidemark
