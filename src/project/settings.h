#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/time.h"
#include "project/diagnostics.h"
#include "project/yaml.h"

namespace tidemark {

// The keys that one kind of YAML map takes, besides `name`, `definition` and `description`. All are in lower case.
struct Shape {
    enum class UnknownKey { Error, Warning, Ignored };

    std::string noun;  // With its article: "a table".
    std::vector<std::string> keys;
    UnknownKey unknown = UnknownKey::Error;
    std::map<std::string, std::string> other_names{};  // To the key that each stands for.
    std::map<std::string, std::string> misplaced{};    // Keys of another level, to the fix.
};

// A YAML map of settings. Keys and fixed words ignore case, and a null or empty value counts as absent.
// A getter reports a value of the wrong kind, and then gives nothing.
class Settings {
public:
    // Reports unknown and repeated keys. A node that is null, or is reported as no map, has no settings.
    Settings(Yaml node, const Shape& shape, Diagnostics& diagnostics);

    [[nodiscard]] Diagnostics& diagnostics() const { return *diagnostics_; }
    [[nodiscard]] bool has(const std::string& key) const { return find(key) != nullptr; }
    // Where the key is written, or else where the map starts.
    [[nodiscard]] Span place_of(const std::string& key) const;
    // Whether the key was meant, but its spelling or value has been reported as a mistake.
    [[nodiscard]] bool is_spoiled(const std::string& key) const { return spoiled_.contains(key); }
    // Reports the key if it is absent, unless it is spoiled. `example` is a value for the fix to show.
    void require(const std::string& key, std::string_view example) const;

    [[nodiscard]] Yaml find(const std::string& key) const;
    // The value as the file gives it, even if it is null or empty.
    [[nodiscard]] Yaml find_written(const std::string& key) const;
    [[nodiscard]] Settings section(const std::string& key, const Shape& shape) const;
    // Without empty items. A single value is a list of one.
    [[nodiscard]] std::vector<Yaml> list(const std::string& key) const;

    // Without the blanks around it.
    [[nodiscard]] std::optional<Located> text(const std::string& key) const;
    [[nodiscard]] std::vector<Located> texts(const std::string& key) const;
    [[nodiscard]] std::optional<bool> flag(const std::string& key) const;
    [[nodiscard]] std::optional<int> integer(const std::string& key, int least, int most) const;
    [[nodiscard]] std::optional<Interval> interval(const std::string& key) const;
    // The index of the value among `words`.
    [[nodiscard]] std::optional<std::size_t> one_of(const std::string& key,
                                                    const std::vector<std::string>& words) const;

    template <typename Value>
    [[nodiscard]] std::optional<Value> choice(const std::string& key,
                                              const std::vector<std::pair<std::string, Value>>& choices) const {
        std::vector<std::string> words;
        words.reserve(choices.size());
        for (const auto& option : choices) words.push_back(option.first);
        const std::optional<std::size_t> index = one_of(key, words);
        return index ? std::optional(choices[*index].second) : std::nullopt;
    }

    // `description`, else `definition`, else nothing.
    [[nodiscard]] std::string description() const;

private:
    void add(const YamlNode::Entry& entry, const Shape& shape);
    void report_unknown(const YamlNode::Entry& entry, const Shape& shape);
    void report_cut_value(const YamlNode::Entry& entry, const Shape& shape);
    [[nodiscard]] std::optional<Located> text_of_value(const YamlNode& value, const std::string& key) const;

    Yaml node_;
    std::string noun_;
    Diagnostics* diagnostics_;
    std::map<std::string, const YamlNode::Entry*> entries_;
    std::set<std::string> spoiled_;
};

// "did you mean 'x'?" if a candidate is near, else "use a, b or c", or "" without candidates.
std::string suggest(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace tidemark
