#include "project/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>

#include "base/text.h"
#include "project/settings.h"

namespace tidemark {
namespace {

constexpr int max_decimal_digits = 38;

// Real models carry fields of their own, so an unknown one is only a warning.
Shape model_shape(std::string noun, std::vector<std::string> keys) {
    return {std::move(noun), std::move(keys), Shape::UnknownKey::Warning};
}

std::string former_name(const Settings& settings) {
    return settings.text("renamed_from").value_or(Located{}).text;
}

std::optional<Type> decimal_type(const std::string& spelling) {
    static const std::regex pattern(R"(DECIMAL ?\( ?(\d{1,2}) ?(?:, ?(\d{1,2}) ?)?\))");
    std::smatch match;
    if (!std::regex_match(spelling, match, pattern)) return std::nullopt;
    const int precision = std::stoi(match[1]);
    const int scale = match[2].matched ? std::stoi(match[2]) : 0;
    if (precision < 1 || precision > max_decimal_digits || scale > precision) return std::nullopt;
    return Type::decimal(precision, scale);
}

std::optional<Field> read_field(const Located& id, const Settings& settings) {
    using Role = Field::Role;
    static const std::map<std::string, std::pair<Type, Role>> types = {
        {"STRING", {Type::text(), Role::Plain}},
        {"UNIT", {Type::text(), Role::Unit}},
        {"NUMBER", {Type::decimal(28, 8), Role::Number}},
        {"START_TIMESTAMP", {Type::timestamp(), Role::StartTime}},
        {"END_TIMESTAMP", {Type::timestamp(), Role::EndTime}},
        {"INTEGER", {Type::integer(), Role::Plain}},
        {"BOOLEAN", {Type::boolean(), Role::Plain}},
        {"DATE", {Type::date(), Role::Plain}},
        {"TIMESTAMP", {Type::timestamp(), Role::Plain}},
        {"DOUBLE", {Type::floating(), Role::Plain}},
    };
    settings.require("type", "STRING");
    const std::optional<Located> name = settings.text("type");
    if (!name) return std::nullopt;
    const std::string spelling = upper(name->text);
    if (const auto known = types.find(spelling); known != types.end()) {
        return Field{id, known->second.first, known->second.second, settings.description(), former_name(settings)};
    }
    if (const std::optional<Type> type = decimal_type(spelling)) {
        return Field{id, *type, Role::Plain, settings.description(), former_name(settings)};
    }
    std::vector<std::string> names;
    names.reserve(types.size() + 1);
    for (const auto& type : types) names.push_back(type.first);
    names.emplace_back("DECIMAL(p,s)");
    settings.diagnostics().error(
        name->span, fmt::format("{} is not a type", in_quotes(*name)),
        spelling.starts_with("DECIMAL")
            ? fmt::format("write DECIMAL(p,s), with p from 1 to {} and s up to p", max_decimal_digits)
            : suggest(spelling, names));
    return std::nullopt;
}

// Names that share one namespace, each with a phrase for what holds it.
class Names {
public:
    void reserve(const std::string& name, const std::string& holder) { holders_.emplace(lower(name), holder); }
    [[nodiscard]] const std::string* holder_of(const std::string& name) const {
        const auto found = holders_.find(lower(name));
        return found == holders_.end() ? nullptr : &found->second;
    }

private:
    std::map<std::string, std::string> holders_;
};

class ModelReader {
public:
    explicit ModelReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

    Model read(const Yaml& document) && {
        const Settings file(document, model_shape("the model file", {"model"}), diagnostics_);
        const bool has_content = document && document->kind != YamlNode::Kind::Null;
        if (has_content && !file.find_written("model")) file.require("model", "{entities: [...]}");
        model_.is_unreadable = !document || (has_content && !file.find_written("model"));
        const Settings model = file.section("model", model_shape("the model", {"id", "entities", "relationships"}));
        for (const Yaml& entity : model.list("entities")) read_entity(entity);
        for (const Yaml& relationship : model.list("relationships")) read_relationship(relationship);
        return std::move(model_);
    }

private:
    bool is_valid_id(const Located& id) {
        const std::size_t stray = lower(id.text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
        if (stray == std::string::npos) return true;
        diagnostics_.error(id.span, fmt::format("{} is not a valid id", in_quotes(id)),
                           "use only the letters A to Z, digits and underscores");
        return false;
    }

    // `owner` says what the views are for, and is declared at `id`.
    bool claim_views(const std::vector<std::string>& views, const std::string& owner, const Located& id) {
        for (const std::string& view : views) {
            const std::string* holder = views_.holder_of(view);
            if (holder == nullptr) continue;
            diagnostics_.error(id.span,
                               same_name(*holder, owner)
                                   ? fmt::format("{} is declared twice", owner)
                                   : fmt::format("{} and {} would both have a view named {}", owner, *holder, view),
                               "rename one of them");
            return false;
        }
        for (const std::string& view : views) views_.reserve(view, owner);
        return true;
    }

    bool is_free_column(const Located& id, const Names& columns) {
        if (!is_valid_id(id)) return false;
        if (lower(id.text).starts_with("_tm_")) {
            diagnostics_.error(id.span, "ids that begin with '_tm_' are kept for Tidemark's own columns", "rename it");
            return false;
        }
        const std::string* holder = columns.holder_of(id.text);
        if (holder == nullptr) return true;
        diagnostics_.error(id.span, fmt::format("{} is already the name of {}", in_quotes(id), *holder), "rename it");
        return false;
    }

    void read_entity(const Yaml& node) {
        const Settings settings(node, model_shape("an entity", {"id", "attributes", "renamed_from"}), diagnostics_);
        settings.require("id", "CUSTOMER");
        const std::optional<Located> id = settings.text("id");
        Entity entity{id.value_or(Located{}), settings.description(), {}, {}, former_name(settings)};
        const std::string& name = entity.id.text;
        Names columns;
        for (const std::string& own : std::vector<std::string>{name + "_key", "eff_tmstp", "valid_from", "valid_to"}) {
            columns.reserve(own, "a column that the entity's views add");
        }
        for (const Yaml& attribute : settings.list("attributes")) read_attribute(attribute, entity, columns);
        if (!id) return;

        const std::string view = "view_" + name;
        const std::vector views = {view,        view + "_hist", view + "_scd2", view + "_with_rel",
                                   "f_" + name, name + "_desc"};
        if (is_valid_id(*id) && claim_views(views, fmt::format("the entity '{}'", name), *id)) {
            model_.entities.push_back(std::move(entity));
        } else {
            model_.left_out.insert(lower(name));
        }
    }

    void read_attribute(const Yaml& node, Entity& entity, Names& columns) {
        const Settings settings(
            node, model_shape("an attribute", {"id", "type", "group", "effective_timestamp", "renamed_from"}),
            diagnostics_);
        static_cast<void>(settings.flag("effective_timestamp"));  // Checked, but every attribute keeps history.
        settings.require("id", "NAME");
        const std::optional<Located> id = settings.text("id");
        if (!id) return;
        Attribute attribute{*id, {}, settings.description()};
        if (!settings.has("group")) {
            add_field(settings, entity, attribute, columns);
        } else {
            if (settings.has("type")) {
                diagnostics_.error(settings.place_of("type"), "an attribute has either a 'type' or a 'group'",
                                   "remove this: each member of the group has its own");
            }
            is_free_column(*id, columns);
            for (const Yaml& member : settings.list("group")) {
                const Shape shape =
                    model_shape("a member of a group", {"id", "type", "effective_timestamp", "renamed_from"});
                add_field(Settings(member, shape, diagnostics_), entity, attribute, columns);
            }
            // Only now, since a group may share its id with a member.
            columns.reserve(id->text, fmt::format("a group of '{}'", entity.id.text));
        }
        if (!attribute.fields.empty()) entity.attributes.push_back(std::move(attribute));
    }

    void add_field(const Settings& settings, const Entity& entity, Attribute& attribute, Names& columns) {
        settings.require("id", "AMOUNT");
        const std::optional<Located> id = settings.text("id");
        if (!id) return;
        const std::optional<Field> field = read_field(*id, settings);
        if (is_free_column(*id, columns) && field) {
            attribute.fields.push_back(*field);
        } else {
            model_.left_out.insert(lower(entity.id.text + "." + id->text));
        }
        columns.reserve(id->text, fmt::format("an attribute of '{}'", entity.id.text));
    }

    void read_relationship(const Yaml& node) {
        Shape shape = model_shape("a relationship",
                                  {"name", "source_entity_id", "target_entity_id", "type", "id", "renamed_from"});
        shape.other_names = {{"source", "source_entity_id"}, {"target", "target_entity_id"}};
        const Settings settings(node, shape, diagnostics_);
        settings.require("name", "IS_PLACED_BY");
        settings.require("source_entity_id", "ORDER");
        settings.require("target_entity_id", "CUSTOMER");
        const std::optional<Located> name = settings.text("name");
        const std::optional<Located> source_id = settings.text("source_entity_id");
        const std::optional<Located> target_id = settings.text("target_entity_id");
        const Entity* source = source_id ? model_.resolve_entity(*source_id, diagnostics_) : nullptr;
        const Entity* target = target_id ? model_.resolve_entity(*target_id, diagnostics_) : nullptr;
        if (!name || !source_id || !target_id) return;

        if (is_valid_id(*name) && source != nullptr && target != nullptr) {
            const std::string id = join({source->id.text, name->text, target->id.text}, "_");
            if (claim_views({"view_" + id, "v_" + id}, fmt::format("the relationship '{}'", id), *name)) {
                model_.relationships.push_back({id, *name, source->id.text, target->id.text, former_name(settings)});
                return;
            }
        }
        model_.left_out.insert(lower(join({source_id->text, name->text, target_id->text}, "_")));
    }

    Diagnostics& diagnostics_;
    Model model_;
    Names views_;
};

}  // namespace

Entity* Model::find_entity(const std::string& id) {
    const auto found =
        std::ranges::find_if(entities, [&](const Entity& entity) { return same_name(entity.id.text, id); });
    return found == entities.end() ? nullptr : &*found;
}

Entity* Model::resolve_entity(const Located& id, Diagnostics& diagnostics) {
    Entity* entity = find_entity(id.text);
    if (entity != nullptr || is_unreadable || left_out.contains(lower(id.text))) return entity;
    std::vector<std::string> ids;
    ids.reserve(entities.size());
    for (const Entity& declared : entities) ids.push_back(declared.id.text);
    diagnostics.error(id.span, fmt::format("the model has no entity {}", in_quotes(id)),
                      ids.empty() ? "declare it in model.yaml" : suggest(id.text, ids));
    return nullptr;
}

Model read_model(const Yaml& document, Diagnostics& diagnostics) {
    return ModelReader(diagnostics).read(document);
}

}  // namespace tidemark
