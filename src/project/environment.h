#pragma once

#include "project/yaml.h"

namespace tidemark {

// A copy of a map with `${NAME}` and `${NAME:-default}` filled in. What the environment gives is not searched again.
Yaml with_environment(const YamlNode& fields, Diagnostics& diagnostics);

}  // namespace tidemark
