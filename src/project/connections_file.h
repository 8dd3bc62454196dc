#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/connection_settings.h"
#include "project/extracted_table.h"
#include "project/source_file.h"
#include "project/yaml.h"

namespace tidemark {

// Where the tables of a connection are.
struct Whereabouts {
    bool is_warehouse = true;
    std::shared_ptr<const SourceConnection> source{};  // Null only for DuckDB, from which nothing is extracted.
};

// The project's named databases. The environment is consulted only for those that are used.
class Connections {
public:
    // If no connection can be a warehouse, the embedded database is added.
    // `own` is the workflow's connection, if it names one.
    Connections(const ProjectFolder& folder, const std::optional<Located>& file, std::optional<Located> own,
                std::string default_metadata_schema, Diagnostics& diagnostics);

    // Reports unknown fields in every connection of a known type, used or not.
    void check_fields() const;

    // Settles the warehouse: the connection `chosen`, or the project's own if that is empty.
    std::optional<ConnectionSettings> choose_warehouse(const std::string& chosen);

    // Nothing, after an error, if the connection is neither the warehouse nor a source.
    [[nodiscard]] std::optional<Whereabouts> locate(const Located& name) const;

    // Whether the warehouse is known to be a server, which cannot see the project's files.
    [[nodiscard]] bool has_remote_warehouse() const;

private:
    void read_entries(const Yaml& document);
    void settle_own();
    [[nodiscard]] bool means_warehouse(const Located& name) const;
    [[nodiscard]] std::shared_ptr<const SourceConnection> source_of(const YamlNode::Entry& entry) const;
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
    mutable std::map<std::string, std::shared_ptr<const SourceConnection>> sources_;
};

}  // namespace tidemark
