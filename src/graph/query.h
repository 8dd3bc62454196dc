#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

// As much of a query's structure as it takes to say what it reads, and where its columns come from. Names are in
// lower case.
namespace tidemark {

// A table, view or table function that the query names, and that is no CTE.
struct TableReference {
    std::vector<std::string> name;  // As name_parts gives it.
    std::size_t offset = 0;         // Of the name in the query's text.
    std::size_t length = 0;
    std::size_t arguments_length = 0;  // Of what follows a function's name, up to its closing bracket.
    bool has_alias = false;
};

// Places in ParsedQuery::tables.
using TableSet = std::set<std::size_t>;

// An expression. `Column` is a column under any number of casts to DATE and calls of date_trunc.
struct Term {
    enum class Kind { Column, Star, Position, Other };

    Kind kind = Kind::Other;
    std::string table{};  // What qualifies a column or a star, if anything.
    std::string column{};
    std::vector<std::string> floors{};    // Innermost first: "date", or date_trunc's unit.
    std::vector<std::string> excluded{};  // From a star. "*" where its columns cannot be told.
    std::size_t position = 0;             // From 1.
    std::string alias{};
};

using Equality = std::pair<Term, Term>;

struct Query;

// An item of FROM.
struct Relation {
    enum class Kind { Table, Query, Join, Other };
    enum class Join { Inner, Left, Right, Other };

    Kind kind = Kind::Other;
    TableSet tables{};  // All that it reads.
    std::string alias{};
    std::vector<std::string> column_aliases{};
    std::shared_ptr<const Query> query{};

    Join join = Join::Other;
    std::vector<Relation> sides{};
    std::vector<Equality> equalities{};
    std::vector<std::string> shared_columns{};  // Of USING.
};

struct Query {
    // `Other` is whatever lets any row bear on any other: LIMIT, DISTINCT ON, a sample, ROLLUP, recursion.
    enum class Kind { Select, SetOperation, Other };

    Kind kind = Kind::Other;
    TableSet tables{};       // All that it reads.
    TableSet side_tables{};  // What subqueries in its expressions read.
    std::vector<std::shared_ptr<const Query>> operands{};

    std::vector<Term> terms{};
    Relation from{};
    std::vector<Equality> equalities{};  // Of WHERE.
    std::vector<Term> groups{};
    std::vector<std::vector<Term>> window_partitions{};
    bool groups_by_all = false;
    bool is_distinct = false;
};

struct ParsedQuery {
    std::vector<TableReference> tables;
    std::shared_ptr<const Query> root;  // Null if only the tables are known.
    // What could make it give other rows over the same tables, such as "now()". Empty if nothing could.
    std::string unrepeatable;

    // Whether it only filters one table and computes columns of each row, and so costs no more than a scan.
    [[nodiscard]] bool is_plain_scan() const;
};

}  // namespace tidemark
