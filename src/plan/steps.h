#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plan/write.h"
#include "project/extracted_table.h"
#include "sql/sql.h"
#include "sql/type.h"

namespace tidemark {

// A value or a relation that one step finds and later steps use. `run` fills in a literal or a table's name, and a
// script a subquery. One that no step has set is NULL.
struct Fact {
    int slot = 0;
    operator Sql() const { return Sql::slot(slot); }  // NOLINT(google-explicit-constructor)
};

// The facts that hold for a whole run, and are set before any step.
namespace occasion {
inline constexpr Fact run_time{0};
inline constexpr Fact clock{1};
inline constexpr Fact safe_clock{2};
inline constexpr Fact doubt{3};  // Why the safe clock cannot be trusted, or NULL.
// The ledger's tables, for reading the rows of the nodes that one reads.
inline constexpr Fact others_nodes{4};
inline constexpr Fact others_marks{5};
inline constexpr int count = 6;
}  // namespace occasion

// What stands for each fact in the text of later steps.
class Facts {
public:
    void set(Fact fact, const Sql& text) { texts_[fact.slot] = text; }

    // `used` is told of each fact that the text has, also through others.
    [[nodiscard]] Sql fill(const Sql& text, const std::function<void(Fact)>& used = {}) const {
        return text.filled([&](int slot) {
            if (used) used({slot});
            return texts_.contains(slot) ? fill(texts_.at(slot), used) : sql("NULL");
        });
    }

    // The fact that this one is only another name for, or else itself.
    [[nodiscard]] Fact origin(Fact fact) const {
        const auto other = texts_.contains(fact.slot) ? texts_.at(fact.slot).only_slot() : std::nullopt;
        return other ? origin({*other}) : fact;
    }

private:
    std::map<int, Sql> texts_;
};

struct Execute {
    Sql statement;
    Fact rows;  // How many it wrote. A script cannot know, and assumes some.
};

// Only for an engine without transactions, where it is not carried out at once: see plan/draft/draft.h.
struct Write {
    TableName table;
    Change change;
    Fact rows;
};

// Text to put in place of `placeholder` wherever a query has it, even inside a string.
struct Splice {
    std::string placeholder;
    Fact text;
};

// Keeps a query's rows in a scratch table.
struct Stage {
    Identifier name;
    Sql query;
    Fact table;
    Fact rows;
    // When this is not set, `run` copies nothing: `table` becomes the query itself.
    std::optional<Fact> worthwhile{};
    std::vector<Splice> splices{};
    bool is_light = false;  // Where statements are slow, computing it again costs less than keeping it.
};

// Copies rows from outside into a table. Only `run` can do that.
struct Extract {
    enum class What { Rows, Digests, Files };

    What what = What::Rows;
    const ExtractedTable* table = nullptr;
    TableName into{};
    Columns columns{};
    Sql file_query{};

    std::string cursor{};
    std::optional<Fact> from{};
    std::optional<Fact> until{};
    bool takes_null_cursors = true;
    std::vector<std::string> key{};
    std::optional<Fact> range_width{};
    std::optional<Fact> ranges{};  // A relation of `_tm_range`.

    Fact rows{};
};

struct Define {
    Fact fact;
    Sql text;
};

// Sets facts from the columns of a query's only row.
struct Measure {
    struct Reading {
        Fact fact;
        Column column;
        bool is_count = false;  // A count of 0 is not set, but a cursor of 0 is a value like any other.
        Sql formula{};          // Of literals and facts alone, if it is one. It serves SQL as well as the value would.
    };
    Identifier name;
    Sql query;
    std::vector<Reading> readings;
};

// Fails the load if `offenders`, a few rows of one text column named `offender`, has any.
struct Refuse {
    Sql offenders;
    std::string cause;
    std::string fix;
};

// Shows the user some of the keys that a load writes. `keys` is like a refusal's offenders.
struct Report {
    Sql keys;
};

struct RowCounts {
    std::int64_t inserted = 0;
    std::int64_t updated = 0;
    std::int64_t deleted = 0;
    [[nodiscard]] std::int64_t total() const { return inserted + updated + deleted; }
};

struct Tally {
    std::int64_t RowCounts::*counter;
    Fact rows;
};

// Tells the user `text` if the fact is set. `{}` in it stands for the fact's value.
struct Note {
    Fact fact;
    std::string text;
};

struct Step;
using Steps = std::vector<Step>;

// `general` is right whatever `needed` turns out to be, and is all that a script has. `run` takes `shortcut` instead
// when `needed` is not set: NULL, false, or a count of 0.
struct Branch {
    Fact needed;
    Steps general;
    Steps shortcut;
    bool is_worth_asking = true;  // Whether the shortcut saves more than a slow statement to find `needed` costs.
};

struct Step {
    std::variant<Execute, Write, Stage, Extract, Define, Measure, Refuse, Report, Tally, Note, Branch> action;
};

}  // namespace tidemark
