#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "project/connection_settings.h"
#include "project/source_file.h"
#include "project/yaml.h"

namespace tidemark {

// The project's named databases. The environment is consulted only for those that are used.
class Connections {
public:
    // Without a file, or with an empty one, the only database is the embedded one.
    // `own` is the workflow's connection, if it names one.
    Connections(const ProjectFolder& folder, const std::optional<Located>& file, std::optional<Located> own,
                std::string default_metadata_schema, Diagnostics& diagnostics);

    // Reports unknown fields in every connection of a known type, used or not.
    void check_fields() const;

    // Settles the warehouse: the connection `chosen`, or the project's own if that is empty.
    std::optional<ConnectionSettings> choose_warehouse(const std::string& chosen);

    // Whether a mapped table's connection means the warehouse. Reports it if not.
    [[nodiscard]] bool means_warehouse(const Located& name) const;

private:
    void read_entries(const Yaml& document);
    [[nodiscard]] std::vector<std::string> names() const;
    [[nodiscard]] const YamlNode::Entry* find(const Located& name, Diagnostics& diagnostics) const;
    [[nodiscard]] std::optional<ConnectionSettings> resolve(const Located& name, Diagnostics& diagnostics) const;

    std::filesystem::path folder_;
    std::optional<Located> own_;
    std::string default_metadata_schema_;
    Diagnostics& diagnostics_;
    std::vector<YamlNode::Entry> entries_;
    bool is_unreadable_ = false;
    std::optional<ConnectionSettings> warehouse_;
};

}  // namespace tidemark
