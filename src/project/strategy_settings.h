#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/block.h"
#include "project/settings.h"

namespace tidemark {

// The keys of DEFINE ENTITY and DEFINE MART.
const Shape& sql_model_shape();

// Everything but the query. After a mistake, which is reported, the result is not to be used.
SqlModel read_sql_model(const Settings& settings);

// One name, a list, or names with commas between them.
std::vector<Located> read_names(const Settings& settings, const std::string& key);
std::optional<Located> read_column(const Settings& settings, const std::string& key);

std::optional<Granularity> read_granularity(const Settings& settings);

}  // namespace tidemark
