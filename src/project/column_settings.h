#pragma once

#include "project/extracted_table.h"
#include "project/settings.h"

namespace tidemark {

// `columns` and `exclude` of a DEFINE TABLE.
ColumnChoice read_column_choice(const Settings& settings);

}  // namespace tidemark
