#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "project/connection_settings.h"
#include "project/yaml.h"

namespace tidemark {

// For a connection that may be unused: reports unknown fields if its type is known, and reads no value.
void check_connection_fields(const Yaml& fields, Diagnostics& diagnostics);

// For a connection that is used. Nothing if it has any mistake: a default could point at the wrong database.
std::optional<ConnectionSettings> read_connection(const YamlNode::Entry& connection,
                                                  const std::filesystem::path& folder,
                                                  const std::string& default_metadata_schema, Diagnostics& diagnostics);

}  // namespace tidemark
