#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/batch.h"

namespace tidemark {

// Adds one row of PostgreSQL's binary COPY to a batch that is not full. Each field must be of PostgreSQL's type for
// its column's form. Any bytes are safe: a malformed row is a Failure, and so is a value that its form cannot hold,
// which is reported under its entry in `names`.
void decode_copy_row(std::string_view row, const std::vector<std::string>& names, Batch& batch);

}  // namespace tidemark
