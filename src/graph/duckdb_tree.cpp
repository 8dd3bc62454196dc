#include "graph/duckdb_tree.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "graph/parse_queries.h"
#include "graph/repeatable.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

using Json = nlohmann::json;

// A missing field reads as null, which iterates as empty.
const Json& field(const Json& node, const char* name) {
    static const Json missing;
    const auto found = node.find(name);
    return found == node.end() ? missing : *found;
}

std::string word(const Json& node, const char* name) {
    const Json& value = field(node, name);
    return value.is_string() ? lower(value.get_ref<const std::string&>()) : "";
}

std::vector<std::string> words(const Json& list) {
    std::vector<std::string> found;
    for (const Json& item : list) found.push_back(item.is_string() ? lower(item.get_ref<const std::string&>()) : "");
    return found;
}

Term floored(Term term, const std::string& floor) {
    if (term.kind != Term::Kind::Column || floor.empty()) return {};
    term.floors.push_back(floor);
    return term;
}

Term star_of(const Json& node) {
    for (const char* rewriting : {"replace_list", "rename_list", "qualified_exclude_list", "expr", "columns"}) {
        if (node.contains(rewriting) && field(node, rewriting) != false)
            return {.kind = Term::Kind::Star, .excluded = {"*"}};
    }
    return {
        .kind = Term::Kind::Star, .table = word(node, "relation_name"), .excluded = words(field(node, "exclude_list"))};
}

Term unaliased_term(const Json& node) {
    const std::string kind = word(node, "class");
    const Json& children = field(node, "children");
    if (kind == "column_ref") {
        const std::vector<std::string> name = words(field(node, "column_names"));
        if (name.size() <= 2)
            return {.kind = Term::Kind::Column, .table = name.size() == 2 ? name[0] : "", .column = name.back()};
    } else if (kind == "star") {
        return star_of(node);
    } else if (kind == "constant" && field(field(node, "value"), "value").is_number_unsigned()) {
        return {.kind = Term::Kind::Position, .position = field(field(node, "value"), "value").get<std::size_t>()};
    } else if (kind == "cast" && word(field(node, "cast_type"), "id") == "date") {
        return floored(unaliased_term(field(node, "child")), "date");
    } else if (kind == "function" && word(node, "function_name") == "date" && children.size() == 1) {
        return floored(unaliased_term(children[0]), "date");
    } else if (kind == "function" && word(node, "function_name") == "date_trunc" && children.size() == 2) {
        return floored(unaliased_term(children[1]), word(field(children[0], "value"), "value"));
    }
    return {};
}

Term term_of(const Json& node) {
    Term term = unaliased_term(node);
    term.alias = word(node, "alias");
    return term;
}

std::vector<Term> terms_of(const Json& list) {
    std::vector<Term> terms;
    for (const Json& node : list) terms.push_back(term_of(node));
    return terms;
}

void add_equalities(const Json& condition, std::vector<Equality>& equalities) {
    const std::string type = word(condition, "type");
    if (type == "compare_equal")
        equalities.emplace_back(term_of(field(condition, "left")), term_of(field(condition, "right")));
    if (type != "conjunction_and") return;
    for (const Json& part : field(condition, "children")) add_equalities(part, equalities);
}

Relation::Join join_of(const Json& node) {
    const std::string pairing = word(node, "ref_type");
    const std::string type = word(node, "join_type");
    if (pairing != "regular" && pairing != "cross") return Relation::Join::Other;
    if (type == "inner") return Relation::Join::Inner;
    if (type == "left") return Relation::Join::Left;
    return type == "right" ? Relation::Join::Right : Relation::Join::Other;
}

bool mixes_rows(const Json& node) {
    const auto picks_rows = [](const Json& modifier) {
        return word(modifier, "type").starts_with("limit") || modifier.contains("distinct_on_targets");
    };
    const Json& modifiers = field(node, "modifiers");
    return std::any_of(modifiers.begin(), modifiers.end(), picks_rows) || node.contains("sample");
}

// The tree leaves out empty lists, and so the grand total of ROLLUP (x): only the text tells it from GROUP BY x.
bool has_grouping_sets(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    return std::any_of(tokens.begin(), tokens.end(), [](const Token& token) {
        return token.is("rollup") || token.is("cube") || token.is("grouping");
    });
}

class TreeReader {
public:
    explicit TreeReader(std::string_view text) : text_(text), has_grouping_sets_(has_grouping_sets(text)) {}

    ParsedQuery read(const Json& node) {
        parsed_.root = query(node, {});
        return std::move(parsed_);
    }

private:
    using Ctes = std::map<std::string, Relation>;

    std::shared_ptr<const Query> query(const Json& node, Ctes ctes) {
        for (const Json& entry : field(field(node, "cte_map"), "map")) {
            const Json& cte = field(entry, "value");
            Relation relation = subquery(field(cte, "query"), ctes);
            relation.column_aliases = words(field(cte, "aliases"));
            ctes[word(entry, "key")] = std::move(relation);
        }
        const std::string type = word(node, "type");
        if (type == "recursive_cte_node") ctes[word(node, "cte_name")] = {};

        auto result = std::make_shared<Query>();
        for (const auto& [key, child] : node.items()) {
            if (key == "from_table") {
                result->from = relation(child, ctes, *result);
            } else if (key == "left" || key == "right") {
                result->operands.push_back(query(child, ctes));
                result->tables.insert(result->operands.back()->tables.begin(), result->operands.back()->tables.end());
            } else if (key != "cte_map") {
                visit(child, ctes, *result);
            }
        }
        result->tables.insert(result->from.tables.begin(), result->from.tables.end());
        result->tables.insert(result->side_tables.begin(), result->side_tables.end());
        if (node.contains("sample")) note_unrepeatable("a sample");
        if (type == "select_node") describe_select(node, *result);
        if (type == "set_operation_node" && word(node, "setop_type") != "union_by_name")
            result->kind = Query::Kind::SetOperation;
        if (mixes_rows(node) || (has_grouping_sets_ && !result->groups.empty())) result->kind = Query::Kind::Other;
        return result;
    }

    static void describe_select(const Json& node, Query& select) {
        select.kind = Query::Kind::Select;
        select.terms = terms_of(field(node, "select_list"));
        select.groups = terms_of(field(node, "group_expressions"));
        select.groups_by_all = word(node, "aggregate_handling") == "force_aggregates";
        add_equalities(field(node, "where_clause"), select.equalities);
        for (const Json& modifier : field(node, "modifiers"))
            select.is_distinct = select.is_distinct || word(modifier, "type") == "distinct_modifier";
    }

    Relation subquery(const Json& statement, const Ctes& ctes) {
        const std::shared_ptr<const Query> inner = query(field(statement, "node"), ctes);
        return {.kind = Relation::Kind::Query, .tables = inner->tables, .query = inner};
    }

    Relation table(const Json& node, const Ctes& ctes) {
        const std::string name = word(node, "table_name");
        const auto cte = node.contains("schema_name") ? ctes.end() : ctes.find(name);
        Relation result = cte != ctes.end() ? cte->second : Relation{Relation::Kind::Table, add_reference(node, node)};
        if (result.kind == Relation::Kind::Table && result.tables.empty()) {
            result.kind = Relation::Kind::Other;
            note_unrepeatable("a file");
        }
        result.alias = name;
        return result;
    }

    Relation join(const Json& node, const Ctes& ctes, Query& owner) {
        Relation result{
            .kind = Relation::Kind::Join, .join = join_of(node), .shared_columns = words(field(node, "using_columns"))};
        for (const char* side : {"left", "right"}) {
            result.sides.push_back(relation(field(node, side), ctes, owner));
            result.tables.insert(result.sides.back().tables.begin(), result.sides.back().tables.end());
        }
        add_equalities(field(node, "condition"), result.equalities);
        visit(field(node, "condition"), ctes, owner);
        return result;
    }

    Relation table_function(const Json& node, const Ctes& ctes, Query& owner) {
        const Json& call = field(node, "function");
        visit(field(call, "children"), ctes, owner);
        if (is_repeatable_function(word(call, "function_name"))) return {};
        Relation result{.tables = add_reference(call, node)};
        if (result.tables.empty()) note_unrepeatable(word(call, "function_name") + "()");
        for (const std::size_t at : result.tables) {
            TableReference& reference = parsed_.tables[at];
            const std::vector<Token> rest = tokenize(text_.substr(reference.offset + reference.length));
            if (const std::size_t close = closing_bracket(rest, 0); close < rest.size())
                reference.arguments_length = rest[close].end();
        }
        return result;
    }

    Relation relation(const Json& node, const Ctes& ctes, Query& owner) {
        const std::string type = word(node, "type");
        Relation result;
        if (type == "base_table") {
            result = table(node, ctes);
        } else if (type == "subquery") {
            result = subquery(field(node, "subquery"), ctes);
        } else if (type == "join") {
            result = join(node, ctes, owner);
        } else if (type == "table_function") {
            result = table_function(node, ctes, owner);
        } else {
            for (const auto& [key, child] : node.items()) {
                key == "source" ? void(result.tables = relation(child, ctes, owner).tables) : visit(child, ctes, owner);
            }
            if (type == "show_ref") note_unrepeatable("the catalog");
        }
        if (node.contains("alias")) result.alias = word(node, "alias");
        if (node.contains("column_name_alias")) result.column_aliases = words(field(node, "column_name_alias"));
        if (node.contains("sample")) {
            result.kind = Relation::Kind::Other;
            note_unrepeatable("a sample");
        }
        return result;
    }

    // Looks through any part of the tree for subqueries, windows and calls.
    void visit(const Json& node, const Ctes& ctes, Query& owner) {
        if (!node.is_structured()) return;
        if (node.is_object() && node.contains("node")) {
            const TableSet tables = subquery(node, ctes).tables;
            owner.side_tables.insert(tables.begin(), tables.end());
            return;
        }
        const std::string kind = node.is_object() ? word(node, "class") : "";
        if (kind == "window") owner.window_partitions.push_back(terms_of(field(node, "partitions")));
        if (const std::string name = kind.empty() ? "" : word(node, "function_name"); !name.empty()) {
            const bool is_builtin =
                !node.contains("schema") || word(node, "schema") == "main" || word(node, "schema") == "pg_catalog";
            if (!is_builtin || !is_repeatable_function(name)) note_unrepeatable(name + "()");
        }
        if (kind == "column_ref" && is_session_value(words(field(node, "column_names")).back())) {
            note_unrepeatable(words(field(node, "column_names")).back());
        }
        if (kind == "constant" && is_relative_time(word(field(node, "value"), "value"))) {
            note_unrepeatable("'" + word(field(node, "value"), "value") + "'");
        }
        for (const Json& child : node) visit(child, ctes, owner);
    }

    // The parser repeats a node that the text has once, as for a named window.
    TableSet add_reference(const Json& named, const Json& aliased) {
        const auto reference =
            reference_at(text_, named.value("query_location", text_.size()), aliased.contains("alias"));
        if (!reference) return {};
        auto& tables = parsed_.tables;
        const auto same_place = [&](const TableReference& other) { return other.offset == reference->offset; };
        const auto at =
            static_cast<std::size_t>(std::find_if(tables.begin(), tables.end(), same_place) - tables.begin());
        if (at == tables.size()) tables.push_back(*reference);
        return {at};
    }

    void note_unrepeatable(const std::string& cause) {
        if (parsed_.unrepeatable.empty()) parsed_.unrepeatable = cause;
    }

    std::string_view text_;
    bool has_grouping_sets_;
    ParsedQuery parsed_;
};

}  // namespace

ParsedQuery query_from_tree(std::string_view text, const nlohmann::json& node) {
    return TreeReader(text).read(node);
}

}  // namespace tidemark
