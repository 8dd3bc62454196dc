#include "project/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/text.h"
#include "project/source_file.h"
#include "project/yaml_text.h"

namespace tidemark {
namespace {

constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_aliased_values = 1'000'000;

// Stops the parser from inside one of its callbacks.
struct Refusal {
    Span span;
    std::string message;
    std::string fix;
};

Refusal too_deep(Span span) {
    return {std::move(span), fmt::format("lists and maps are nested more than {} deep", max_nesting), "flatten them"};
}

// A node, and how large it would be with its aliases written out.
struct Subtree {
    std::shared_ptr<YamlNode> node;
    std::size_t values = 1;
    std::size_t bytes = 0;
    std::size_t height = 0;
};

// Replaces each `<<` by the entries that it names. The map's own entries win, then those merged first.
void merge_entries(YamlNode& map) {
    const auto is_merge = [](const YamlNode::Entry& entry) { return entry.key.text == "<<"; };
    std::set<std::string> taken;
    std::vector<Yaml> sources;
    for (const YamlNode::Entry& entry : map.entries) {
        taken.insert(lower(entry.key.text));
        if (!is_merge(entry)) continue;
        for (const Yaml& source :
             entry.value->kind == YamlNode::Kind::List ? entry.value->items : std::vector{entry.value}) {
            if (source->kind != YamlNode::Kind::Map) {
                throw Refusal{entry.key.span, "'<<' merges only maps", "give it an alias of a map, such as *defaults"};
            }
            sources.push_back(source);
        }
    }
    std::erase_if(map.entries, is_merge);
    for (const Yaml& source : sources) {
        for (const YamlNode::Entry& entry : source->entries) {
            if (taken.insert(lower(entry.key.text)).second) map.entries.push_back(entry);
        }
    }
}

// yaml-cpp's own tree knows neither where a scalar ends nor how far aliases expand, so this one is built from events.
class TreeBuilder final : public YAML::EventHandler {
public:
    explicit TreeBuilder(Span range) : range_(std::move(range)) {}

    [[nodiscard]] Yaml root() const { return root_ ? root_ : node_at(YamlNode::Kind::Null, {}); }

    // From `mark` to the end of the range.
    [[nodiscard]] Span rest(const YAML::Mark& mark) const {
        const std::size_t at = std::min(static_cast<std::size_t>(std::max(mark.pos, 0)), range_.length);
        return {range_.file, range_.offset + at, range_.length - at};
    }

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto node = node_at(YamlNode::Kind::Null, mark);
        const std::string_view word = text_of(rest(mark)).substr(0, 4);
        if (same_name(word, "null")) node->scalar = {std::string(word), {range_.file, rest(mark).offset, word.size()}};
        add({node}, anchor);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        if (tag.size() > 1 && tag.starts_with('!')) {
            throw Refusal{point(mark), "YAML reads a value that starts with '!' as a tag", "put the value in quotes"};
        }
        const std::optional<Span> span = scalar_span(rest(mark), value);
        if (!span) throw Refusal{point(mark), "this quote is never closed", "add the closing quote"};
        const auto node = node_at(YamlNode::Kind::Scalar, mark);
        node->scalar = {value, *span};
        add({node, 1, value.size()}, anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchored_.find(anchor);
        if (found == anchored_.end()) {
            throw Refusal{point(mark), "this alias stands inside the value that it names", "write the value out"};
        }
        aliased_values_ += found->second.values;
        aliased_bytes_ += found->second.bytes;
        if (aliased_values_ > max_aliased_values || aliased_bytes_ > max_file_bytes) {
            throw Refusal{point(mark),
                          fmt::format("aliases expand to more than {} or {} MB", counted(max_aliased_values, "value"),
                                      max_file_megabytes),
                          "use fewer aliases inside anchored values"};
        }
        if (open_.size() + found->second.height > max_nesting) throw too_deep(point(mark));
        add(found->second, YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value style) override {
        open(YamlNode::Kind::List, mark, anchor, style);
    }
    void OnSequenceEnd() override { close(); }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value style) override {
        open(YamlNode::Kind::Map, mark, anchor, style);
    }
    void OnMapEnd() override { close(); }

private:
    struct Collection {
        Subtree tree;
        YAML::anchor_t anchor = YAML::NullAnchor;
        bool in_braces = false;
        Yaml waiting_key{};
    };

    [[nodiscard]] Span point(const YAML::Mark& mark) const { return {range_.file, rest(mark).offset, 1}; }

    [[nodiscard]] std::shared_ptr<YamlNode> node_at(YamlNode::Kind kind, const YAML::Mark& mark) const {
        auto node = std::make_shared<YamlNode>();
        node->kind = kind;
        node->scalar.span = point(mark);
        return node;
    }

    void open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
        if (open_.size() == max_nesting) throw too_deep(point(mark));
        open_.push_back({{node_at(kind, mark), 1, 0, 1}, anchor, style == YAML::EmitterStyle::Flow});
    }

    void close() {
        const Collection closed = std::move(open_.back());
        open_.pop_back();
        merge_entries(*closed.tree.node);
        add(closed.tree, closed.anchor);
    }

    void add(const Subtree& child, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            child.node->has_anchor = true;
            anchored_[anchor] = child;
        }
        if (open_.empty()) return set_root(child.node);
        Collection& parent = open_.back();
        parent.tree.values += child.values;
        parent.tree.bytes += child.bytes;
        parent.tree.height = std::max(parent.tree.height, child.height + 1);
        if (parent.tree.node->kind == YamlNode::Kind::List) {
            parent.tree.node->items.push_back(child.node);
        } else if (parent.waiting_key) {
            const Located& key = parent.waiting_key->scalar;
            const bool is_bare =
                parent.in_braces && child.node->kind == YamlNode::Kind::Null && !colon_follows(key.span);
            parent.tree.node->entries.push_back({key, child.node, is_bare});
            parent.waiting_key = nullptr;
        } else if (child.height > 0) {
            throw Refusal{child.node->scalar.span, "a list or map stands where a key belongs",
                          "put a value that starts with '{' or '[' in quotes"};
        } else {
            parent.waiting_key = child.node;
        }
    }

    void set_root(const Yaml& node) {
        if (!root_) {
            root_ = node;
        } else if (node->kind != YamlNode::Kind::Null) {
            throw Refusal{node->scalar.span, "a second YAML document starts here",
                          "keep one document in a file, and indent its top-level keys alike"};
        }
    }

    Span range_;
    Yaml root_;
    std::vector<Collection> open_;
    std::map<YAML::anchor_t, Subtree> anchored_;
    std::size_t aliased_values_ = 0;
    std::size_t aliased_bytes_ = 0;
};

// yaml-cpp scans a whole run of opening brackets before its first event, which is too late for a quick refusal.
// Brackets in strings count here too, so the bound is far above the real limit.
void refuse_bracket_flood(const Span& range) {
    constexpr std::size_t flood = 100 * max_nesting;
    const std::string_view text = text_of(range);
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '[' || text[at] == '{') open.push_back(at);
        if ((text[at] == ']' || text[at] == '}') && !open.empty()) open.pop_back();
        if (open.size() > flood) throw too_deep({range.file, range.offset + open[max_nesting], 1});
    }
}

}  // namespace

Yaml parse_yaml(const Span& range, Diagnostics& diagnostics) {
    return parse_yaml(range, text_of(range), diagnostics);
}

Yaml parse_yaml(const Span& range, std::string_view text, Diagnostics& diagnostics) {
    TreeBuilder builder(range);
    try {
        refuse_bracket_flood(range);
        std::istringstream input{std::string(text)};
        YAML::Parser parser(input);
        // Not a loop: after a stray comma the parser reports empty documents without end.
        if (parser.HandleNextDocument(builder) && parser.HandleNextDocument(builder) && parser) {
            throw Refusal{{range.file, range.offset, 1},
                          "more text follows the YAML document that starts here",
                          "remove the stray ',' or '---' after it"};
        }
        return builder.root();
    } catch (const Refusal& refusal) {
        diagnostics.error(refusal.span, refusal.message, refusal.fix);
    } catch (const YAML::Exception& error) {
        report_syntax_error(range, text, builder.rest(error.mark).offset, error.msg, diagnostics);
    }
    return nullptr;
}

Yaml parse_yaml_file(const std::shared_ptr<const SourceFile>& file, Diagnostics& diagnostics) {
    return file ? parse_yaml({file, 0, file->text.size()}, diagnostics) : nullptr;
}

}  // namespace tidemark
