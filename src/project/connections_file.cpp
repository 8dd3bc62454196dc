#include "project/connections_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "project/connection_fields.h"
#include "project/same_database.h"
#include "project/settings.h"

namespace tidemark {
namespace {

constexpr const char* conventional_name = "dev";

YamlNode::Entry embedded_connection(Located name) {
    auto type = std::make_shared<YamlNode>();
    type->kind = YamlNode::Kind::Scalar;
    type->scalar.text = "duckdb";
    auto fields = std::make_shared<YamlNode>();
    fields->kind = YamlNode::Kind::Map;
    fields->entries.push_back({{"type", {}}, type});
    return {std::move(name), fields};
}

}  // namespace

Connections::Connections(const ProjectFolder& folder, const std::optional<Located>& file, std::optional<Located> own,
                         std::string default_metadata_schema, Diagnostics& diagnostics)
    : folder_(folder.root()),
      own_(std::move(own)),
      default_metadata_schema_(std::move(default_metadata_schema)),
      diagnostics_(diagnostics) {
    if (file) {
        const std::size_t errors_before = diagnostics.error_count();
        const std::shared_ptr<SourceFile> source = folder.read(*file);
        if (source) source->holds_secrets = true;
        read_entries(parse_yaml_file(source, diagnostics));
        is_unreadable_ = diagnostics.error_count() > errors_before;
    }
    if (entries_.empty()) entries_.push_back(embedded_connection(own_.value_or(Located{conventional_name, {}})));
    settle_own();
}

void Connections::settle_own() {
    std::vector<Located> candidates;
    for (const YamlNode::Entry& entry : entries_) {
        if (!is_source_only(engine_of(entry))) candidates.push_back(entry.key);
    }
    if (candidates.empty()) {
        Located name{conventional_name, {}};
        for (Diagnostics unreported; find(name, unreported) != nullptr;) name.text += "_warehouse";
        entries_.push_back(embedded_connection(name));
        candidates.push_back(name);
    }
    if (own_) return;
    for (const Located& name : candidates) {
        if (candidates.size() == 1 || same_name(name.text, conventional_name)) own_ = name;
    }
}

void Connections::read_entries(const Yaml& document) {
    const Settings file(document, {"the connections file", {"connections"}}, diagnostics_);
    const Yaml all = file.find("connections");
    if (!all) return;
    if (all->kind != YamlNode::Kind::Map) {
        diagnostics_.error(file.place_of("connections"), "'connections' must be a map of names",
                           "write each name as a key, such as 'dev:', with its fields below it");
    }
    std::set<std::string> seen;
    for (const YamlNode::Entry& entry : all->entries) {
        if (seen.insert(lower(entry.key.text)).second) {
            entries_.push_back(entry);
        } else {
            diagnostics_.error(entry.key.span, fmt::format("the connection {} is declared twice", in_quotes(entry.key)),
                               "rename or remove one of them");
        }
    }
}

void Connections::check_fields() const {
    for (const YamlNode::Entry& entry : entries_) check_connection_fields(entry.value, diagnostics_);
}

std::vector<std::string> Connections::names() const {
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const YamlNode::Entry& entry : entries_) names.push_back(entry.key.text);
    return names;
}

const YamlNode::Entry* Connections::find(const Located& name, Diagnostics& diagnostics) const {
    for (const YamlNode::Entry& entry : entries_) {
        if (same_name(entry.key.text, name.text)) return &entry;
    }
    diagnostics.error(name.span, fmt::format("there is no connection {}", in_quotes(name)),
                      suggest(name.text, names()));
    return nullptr;
}

std::optional<ConnectionSettings> Connections::resolve(const Located& name, Diagnostics& diagnostics) const {
    const YamlNode::Entry* entry = find(name, diagnostics);
    if (entry == nullptr) return std::nullopt;
    return read_connection(*entry, folder_, default_metadata_schema_, diagnostics);
}

std::optional<ConnectionSettings> Connections::choose_warehouse(const std::string& chosen) {
    if (is_unreadable_) return std::nullopt;
    if (chosen.empty() && !own_) {
        diagnostics_.error(entries_.front().key.span,
                           "there are several connections, and none is named as the warehouse",
                           "name one 'dev', set 'connection' in workflow.yaml, or pass --connection");
        return std::nullopt;
    }
    warehouse_ = resolve(chosen.empty() ? *own_ : Located{chosen, {}}, diagnostics_);
    return warehouse_;
}

bool Connections::has_remote_warehouse() const {
    return warehouse_ && !std::holds_alternative<DuckDbSettings>(warehouse_->database);
}

bool Connections::means_warehouse(const Located& name) const {
    if (own_ && same_name(name.text, own_->text)) return true;
    // Under --connection the project's own is not used, so its unset variables are no mistake.
    Diagnostics unreported;
    const std::optional<ConnectionSettings> named = resolve(name, unreported);
    if (!named) return false;
    const std::optional<ConnectionSettings> own = own_ ? resolve(*own_, unreported) : std::nullopt;
    return (warehouse_ && same_database(*named, *warehouse_)) || (own && same_database(*named, *own));
}

std::shared_ptr<const SourceConnection> Connections::source_of(const YamlNode::Entry& entry) const {
    std::shared_ptr<const SourceConnection>& source = sources_[entry.key.text];
    if (!source) source = std::make_shared<SourceConnection>(read_source_connection(entry, folder_));
    return source;
}

std::optional<Whereabouts> Connections::locate(const Located& name) const {
    if (is_unreadable_) return Whereabouts{true, std::make_shared<SourceConnection>()};
    const YamlNode::Entry* entry = find(name, diagnostics_);
    if (entry == nullptr) return std::nullopt;
    if (engine_of(*entry) != "duckdb") return Whereabouts{means_warehouse(name), source_of(*entry)};
    if (!warehouse_ || means_warehouse(name)) return Whereabouts{};
    if (resolve(name, diagnostics_)) {
        diagnostics_.error(name.span,
                           fmt::format("the connection {} is another DuckDB file than the warehouse", in_quotes(name)),
                           "export the table as Parquet, and read that with 'source: {path: ...}'");
    }
    return std::nullopt;
}

}  // namespace tidemark
