#pragma once

#include "project/block.h"
#include "project/connections_file.h"
#include "project/settings.h"

namespace tidemark {

// The keys of DEFINE TABLE.
const Shape& defined_table_shape();

// Sets the content of a DEFINE TABLE. After a mistake, which is reported, it is not to be used.
void read_defined_table(const Settings& settings, const Connections& connections, Block& block);

}  // namespace tidemark
