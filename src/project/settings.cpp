#include "project/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace tidemark {
namespace {

using Kind = YamlNode::Kind;

bool is_prose_key(std::string_view key) {
    return key == "name" || key == "definition" || key == "description";
}

bool is_known(const std::string& key, const Shape& shape) {
    return is_prose_key(key) || std::ranges::find(shape.keys, key) != shape.keys.end();
}

bool is_empty(const YamlNode& node) {
    if (node.kind == Kind::Scalar) return trim(node.scalar.text).empty();
    return node.kind != Kind::Map && node.items.empty();
}

std::string key_of(const YamlNode::Entry& entry, const Shape& shape) {
    const std::string key = lower(entry.key.text);
    const auto other = shape.other_names.find(key);
    return other == shape.other_names.end() ? key : other->second;
}

// The key that was meant by `key:value`, which YAML reads as one word.
std::optional<std::string> key_without_space(const YamlNode::Entry& entry, const Shape& shape) {
    const std::size_t colon = entry.key.text.find(':');
    const std::string key = lower(entry.key.text.substr(0, colon));
    const bool may_be_key = is_known(key, shape) || shape.unknown == Shape::UnknownKey::Ignored;
    return colon != std::string::npos && may_be_key ? std::optional(key) : std::nullopt;
}

}  // namespace

Settings::Settings(Yaml node, const Shape& shape, Diagnostics& diagnostics)
    : node_(std::move(node)), noun_(shape.noun), diagnostics_(&diagnostics) {
    if (!node_ || is_empty(*node_)) return;
    if (node_->kind != Kind::Map) {
        diagnostics.error(
            node_->scalar.span, fmt::format("{} must be a map of fields", noun_),
            fmt::format("write lines such as '{}: ...', with a space after the colon", shape.keys.front()));
        spoiled_.insert(shape.keys.begin(), shape.keys.end());
        return;
    }
    const std::vector<YamlNode::Entry>& entries = node_->entries;
    for (auto entry = entries.begin(); entry != entries.end();) {
        const auto next = std::find_if(entry + 1, entries.end(), [&](const auto& later) {
            return !later.is_bare || key_without_space(later, shape);
        });
        if (next != entry + 1 && entry->value->kind == Kind::Scalar) {
            report_cut_value(*entry, shape);
            entry = next;
        } else {
            add(*entry++, shape);
        }
    }
}

void Settings::add(const YamlNode::Entry& entry, const Shape& shape) {
    const std::string key = key_of(entry, shape);
    if (!is_known(key, shape)) return report_unknown(entry, shape);
    const auto [first, is_new] = entries_.emplace(key, &entry);
    if (is_new) return;
    diagnostics_->error(entry.key.span, fmt::format("'{}' is set twice in {}", key, noun_),
                        fmt::format("keep this or the one on line {}", position_of(first->second->key.span).line));
}

void Settings::report_unknown(const YamlNode::Entry& entry, const Shape& shape) {
    if (shape.unknown == Shape::UnknownKey::Ignored) return;
    if (const std::optional<std::string> key = key_without_space(entry, shape)) {
        diagnostics_->error(entry.key.span, fmt::format("'{}:' needs a space after its colon", *key), "add the space");
        spoiled_.insert(*key);
        return;
    }
    std::vector<std::string> known = shape.keys;
    known.insert(known.end(), {"name", "definition", "description"});
    std::string fix = did_you_mean(entry.key.text, known);
    // Such a key only gives an anchor a place to stand.
    if (fix.empty() && entry.value->has_anchor) return;

    if (const auto misplaced = shape.misplaced.find(lower(entry.key.text)); misplaced != shape.misplaced.end()) {
        fix = misplaced->second;
    } else if (fix.empty()) {
        fix = "the fields are " + join(shape.keys, ", ");
    }
    const std::string message = fmt::format("{} is not a field of {}", in_quotes(entry.key), noun_);
    if (shape.unknown == Shape::UnknownKey::Warning) return diagnostics_->warning(entry.key.span, message, fix);
    diagnostics_->error(entry.key.span, message, fix);
    for (const std::string& key : shape.keys) {
        if (!did_you_mean(entry.key.text, {key}).empty()) spoiled_.insert(key);
    }
}

void Settings::report_cut_value(const YamlNode::Entry& entry, const Shape& shape) {
    const std::string key = key_of(entry, shape);
    if (!is_known(key, shape)) return report_unknown(entry, shape);
    const Span& span = entry.value->scalar.span;
    const std::string message = fmt::format("'{}' is cut at a comma, which ends a value inside {{ }}", key);
    const std::string fix = "put the whole value in double quotes";
    if (is_prose_key(key)) {
        diagnostics_->warning(span, message, fix);
        add(entry, shape);
    } else {
        diagnostics_->error(span, message, fix);
        spoiled_.insert(key);
    }
}

Span Settings::place_of(const std::string& key) const {
    if (const auto found = entries_.find(key); found != entries_.end()) return found->second->key.span;
    return node_ ? node_->scalar.span : Span{};
}

void Settings::require(const std::string& key, std::string_view example) const {
    if (has(key) || is_spoiled(key)) return;
    diagnostics_->error(place_of(key), fmt::format("{} needs '{}'", noun_, key),
                        fmt::format("write it as '{}: {}'", key, example));
}

Yaml Settings::find_written(const std::string& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second->value;
}

Yaml Settings::find(const std::string& key) const {
    const Yaml value = find_written(key);
    return value && !is_empty(*value) ? value : nullptr;
}

Settings Settings::section(const std::string& key, const Shape& shape) const {
    return {find(key), shape, *diagnostics_};
}

std::vector<Yaml> Settings::list(const std::string& key) const {
    const Yaml value = find(key);
    if (!value) return {};
    std::vector<Yaml> items = value->kind == Kind::List ? value->items : std::vector{value};
    std::erase_if(items, [](const Yaml& item) { return is_empty(*item); });
    return items;
}

std::optional<Located> Settings::text_of_value(const YamlNode& value, const std::string& key) const {
    if (value.kind == Kind::Scalar) return Located{std::string(trim(value.scalar.text)), value.scalar.span};
    diagnostics_->error(value.scalar.span,
                        fmt::format("'{}' takes text here, not a {}", key, value.kind == Kind::List ? "list" : "map"),
                        "give one value, in quotes if it starts with a bracket or has ': '");
    return std::nullopt;
}

std::optional<Located> Settings::text(const std::string& key) const {
    const Yaml value = find(key);
    return value ? text_of_value(*value, key) : std::nullopt;
}

std::vector<Located> Settings::texts(const std::string& key) const {
    std::vector<Located> values;
    for (const Yaml& item : list(key)) {
        if (std::optional<Located> value = text_of_value(*item, key)) values.push_back(std::move(*value));
    }
    return values;
}

std::optional<bool> Settings::flag(const std::string& key) const {
    const std::optional<Located> value = text(key);
    if (!value) return std::nullopt;
    const std::string word = lower(value->text);
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "no" || word == "off") return false;
    diagnostics_->error(value->span, fmt::format("'{}' cannot be {}", key, in_quotes(*value)), "use true or false");
    return std::nullopt;
}

std::optional<int> Settings::integer(const std::string& key, int least, int most) const {
    const std::optional<Located> value = text(key);
    if (!value) return std::nullopt;
    int number = 0;
    const char* const end = value->text.data() + value->text.size();
    const auto [stop, error] = std::from_chars(value->text.data(), end, number);
    if (error == std::errc() && stop == end && number >= least && number <= most) return number;
    diagnostics_->error(value->span, fmt::format("'{}' cannot be {}", key, in_quotes(*value)),
                        fmt::format("use a whole number from {} to {}", least, most));
    return std::nullopt;
}

std::optional<Interval> Settings::interval(const std::string& key) const {
    const std::optional<Located> value = text(key);
    if (!value) return std::nullopt;
    const std::optional<Interval> length = parse_interval(value->text);
    if (!length) {
        diagnostics_->error(value->span, fmt::format("'{}' cannot be {}", key, in_quotes(*value)),
                            "use a length such as '3 days' or '90 minutes'");
    }
    return length;
}

std::optional<std::size_t> Settings::one_of(const std::string& key, const std::vector<std::string>& words) const {
    const std::optional<Located> value = text(key);
    if (!value) return std::nullopt;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (same_name(value->text, words[index])) return index;
    }
    diagnostics_->error(value->span, fmt::format("'{}' cannot be {}", key, in_quotes(*value)),
                        suggest(value->text, words));
    return std::nullopt;
}

std::string Settings::description() const {
    for (const char* key : {"description", "definition"}) {
        const Yaml value = find(key);
        if (value && value->kind == Kind::Scalar) return std::string(trim(value->scalar.text));
    }
    return "";
}

std::string suggest(std::string_view typed, const std::vector<std::string>& candidates) {
    constexpr std::size_t most_listed = 12;
    std::string nearest = did_you_mean(typed, candidates);
    if (!nearest.empty() || candidates.empty()) return nearest;
    if (candidates.size() == 1) return "use " + candidates.front();
    const bool is_whole = candidates.size() <= most_listed;
    const std::vector<std::string> listed(candidates.begin(),
                                          is_whole ? candidates.end() - 1 : candidates.begin() + most_listed);
    return fmt::format("use {} or {}", join(listed, ", "), is_whole ? candidates.back() : "another that is declared");
}

}  // namespace tidemark
