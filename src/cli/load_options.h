#pragma once

#include "cli/commands.h"
#include "run/run.h"

namespace tidemark {

// Reads the times and numbers as the user typed them. Throws UsageError.
RunOptions read_load_options(const LoadOptions& options);

}  // namespace tidemark
