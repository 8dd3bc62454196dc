#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graph/query.h"

namespace tidemark {

using Names = std::vector<std::string>;

// What the names in one SELECT stand for.
class SelectScope {
public:
    // A column of one of the FROM clause's tables or subqueries.
    struct Place {
        std::size_t leaf = 0;
        std::size_t column = 0;
        auto operator<=>(const Place&) const = default;
    };
    struct Leaf {
        const Relation* relation = nullptr;
        std::optional<Names> columns;
        bool is_nullable = false;  // On the side of an outer join that may be missing.
    };
    struct Output {
        std::string name;
        std::optional<Place> place;
        Names floors{};
    };

    SelectScope(const Query& select, const std::function<std::optional<Names>(const Relation&)>& columns_of);

    [[nodiscard]] const std::vector<Leaf>& leaves() const { return leaves_; }
    // Nothing where a star's columns cannot be told.
    [[nodiscard]] std::optional<std::vector<Output>> outputs() const;
    [[nodiscard]] std::optional<Place> find(const Term& term) const {
        return find(term.table, term.column, 0, leaves_.size());
    }
    // One column for each leaf whose rows join only those with the same value at `start`, `start` among them.
    [[nodiscard]] std::vector<Place> equal_to(Place start) const;

private:
    void add(const Relation& relation, bool is_nullable,
             const std::function<std::optional<Names>(const Relation&)>& columns_of);
    [[nodiscard]] std::optional<Place> find(const std::string& table, const std::string& column, std::size_t first,
                                            std::size_t end) const;
    [[nodiscard]] std::optional<Place> find_plain(const Term& term, std::size_t first, std::size_t end) const;
    [[nodiscard]] bool expand(const Term& star, std::vector<Output>& outputs) const;

    const Query* select_;
    std::vector<Leaf> leaves_;
    std::vector<std::pair<Place, Place>> links_;  // A value at the first fixes the one at the second.
    bool shares_columns_ = false;
};

}  // namespace tidemark
