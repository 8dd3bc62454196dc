#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "project/connection_settings.h"
#include "project/extracted_table.h"
#include "project/yaml.h"

namespace tidemark {

// For a connection that may be unused: reports unknown fields if its type is known, and reads no value.
void check_connection_fields(const Yaml& fields, Diagnostics& diagnostics);

// The connection's type in lower case, such as "postgresql", or "" if it cannot be told.
std::string engine_of(const YamlNode::Entry& connection);
bool is_source_only(const std::string& engine);

// For a connection that tables are extracted from.
SourceConnection read_source_connection(const YamlNode::Entry& connection, const std::filesystem::path& folder);

// For the warehouse. Nothing if it has any mistake: a default could point at the wrong database.
std::optional<ConnectionSettings> read_connection(const YamlNode::Entry& connection,
                                                  const std::filesystem::path& folder,
                                                  const std::string& default_metadata_schema, Diagnostics& diagnostics);

}  // namespace tidemark
