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
    if (own_) return;
    for (const YamlNode::Entry& entry : entries_) {
        if (entries_.size() == 1 || same_name(entry.key.text, conventional_name)) own_ = entry.key;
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

bool Connections::means_warehouse(const Located& name) const {
    if (is_unreadable_ || (own_ && same_name(name.text, own_->text))) return true;
    if (!warehouse_) return find(name, diagnostics_) != nullptr;
    const std::optional<ConnectionSettings> named = resolve(name, diagnostics_);
    if (!named) return false;
    if (same_database(*named, *warehouse_)) return true;

    // Under --connection the project's own is not used, so its unset variables are no mistake.
    Diagnostics unreported;
    const std::optional<ConnectionSettings> own = own_ ? resolve(*own_, unreported) : std::nullopt;
    if (own && same_database(*named, *own)) return true;
    diagnostics_.error(name.span,
                       fmt::format("the connection {} is another database than the warehouse", in_quotes(name)),
                       fmt::format("copy the table into the warehouse, and use {}", in_quotes(warehouse_->name)));
    return false;
}

}  // namespace tidemark
