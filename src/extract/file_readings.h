#pragma once

#include <functional>
#include <string>

#include "extract/file_part.h"

namespace tidemark {

// Gives the fields of a part of CSV or JSON their types and values, from every row and in one scan. A field for which
// `stays_text` holds is not examined. Refuses a column that has two readings. With `guarded`, for rows that may change,
// a later value that the type would not hold exactly fails the query.
void decide_types(FileExaminer& examiner, FilePart& part, const std::function<bool(const std::string&)>& stays_text,
                  bool guarded);

}  // namespace tidemark
