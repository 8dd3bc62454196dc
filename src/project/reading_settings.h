#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/reading.h"
#include "project/settings.h"

namespace tidemark {

// `keys`, followed by those that read_reading reads.
std::vector<std::string> with_reading_keys(std::vector<std::string> keys);

// What the settings leave out stays as in `defaults`.
Reading read_reading(const Settings& settings, Reading defaults = {});

// The value of `ingestion_strategy`.
std::optional<Ingestion> read_ingestion(const Settings& settings);

// Warns of `lookback` and `reconcile` if `reading`, as finally settled, has no cursor.
void warn_of_settings_without_cursor(const Settings& settings, const Reading& reading);

}  // namespace tidemark
