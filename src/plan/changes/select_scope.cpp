#include "plan/changes/select_scope.h"

#include <algorithm>

namespace tidemark {

SelectScope::SelectScope(const Query& select, const std::function<std::optional<Names>(const Relation&)>& columns_of)
    : select_(&select) {
    add(select.from, false, columns_of);
    for (const auto& [left, right] : select.equalities) {
        const auto one = find_plain(left, 0, leaves_.size());
        const auto other = find_plain(right, 0, leaves_.size());
        if (one && other) links_.insert(links_.end(), {{*one, *other}, {*other, *one}});
    }
}

// An outer join's condition holds only for rows that it finds, so it links only the kept side to the other.
void SelectScope::add(const Relation& relation, bool is_nullable,
                      const std::function<std::optional<Names>(const Relation&)>& columns_of) {
    using Join = Relation::Join;
    if (relation.kind != Relation::Kind::Join || relation.join == Join::Other || !relation.alias.empty()) {
        leaves_.push_back({&relation, columns_of(relation), is_nullable});
        return;
    }
    const std::size_t first = leaves_.size();
    add(relation.sides[0], is_nullable || relation.join == Join::Right, columns_of);
    const std::size_t middle = leaves_.size();
    add(relation.sides[1], is_nullable || relation.join == Join::Left, columns_of);

    const auto link = [&](std::optional<Place> one, std::optional<Place> other) {
        if (!one || !other || (one->leaf < middle) == (other->leaf < middle)) return;
        if (one->leaf > other->leaf) std::swap(one, other);
        if (relation.join != Join::Right) links_.emplace_back(*one, *other);
        if (relation.join != Join::Left) links_.emplace_back(*other, *one);
    };
    for (const auto& [left, right] : relation.equalities)
        link(find_plain(left, first, leaves_.size()), find_plain(right, first, leaves_.size()));
    for (const std::string& shared : relation.shared_columns) {
        const auto left = find("", shared, first, middle);
        // After an earlier outer join, the shared column may have come from its other side.
        if (left && !leaves_[left->leaf].is_nullable) link(left, find("", shared, middle, leaves_.size()));
        shares_columns_ = true;
    }
}

std::optional<SelectScope::Place> SelectScope::find(const std::string& table, const std::string& column,
                                                    std::size_t first, std::size_t end) const {
    for (std::size_t at = first; at < end && !column.empty(); ++at) {
        const Leaf& leaf = leaves_[at];
        if (!table.empty() && leaf.relation->alias != table) continue;
        // With USING, a leaf of unknown columns may have this one too, and come first for it.
        if (!leaf.columns && shares_columns_) return {};
        if (!leaf.columns) continue;
        const auto found = std::find(leaf.columns->begin(), leaf.columns->end(), column);
        if (found != leaf.columns->end()) return Place{at, static_cast<std::size_t>(found - leaf.columns->begin())};
    }
    return {};
}

std::optional<SelectScope::Place> SelectScope::find_plain(const Term& term, std::size_t first, std::size_t end) const {
    return term.floors.empty() ? find(term.table, term.column, first, end) : std::nullopt;
}

// The engines put the columns of USING in different places.
bool SelectScope::expand(const Term& star, std::vector<Output>& outputs) const {
    const auto excludes = [&](const std::string& name) {
        return std::find(star.excluded.begin(), star.excluded.end(), name) != star.excluded.end();
    };
    if (excludes("*") || (star.table.empty() && shares_columns_)) return false;
    bool found = false;
    for (std::size_t at = 0; at < leaves_.size(); ++at) {
        const Leaf& leaf = leaves_[at];
        if (!star.table.empty() && leaf.relation->alias != star.table) continue;
        if (!leaf.columns) return false;
        found = true;
        for (std::size_t column = 0; column < leaf.columns->size(); ++column) {
            if (!excludes((*leaf.columns)[column])) outputs.push_back({(*leaf.columns)[column], Place{at, column}});
        }
    }
    return found;
}

std::optional<std::vector<SelectScope::Output>> SelectScope::outputs() const {
    std::vector<Output> outputs;
    for (const Term& term : select_->terms) {
        if (term.kind != Term::Kind::Star) {
            outputs.push_back(
                {term.alias.empty() && term.floors.empty() ? term.column : term.alias, find(term), term.floors});
        } else if (!expand(term, outputs)) {
            return {};
        }
    }
    return outputs;
}

std::vector<SelectScope::Place> SelectScope::equal_to(Place start) const {
    std::vector<Place> reached{start};
    for (std::size_t at = 0; at < reached.size(); ++at) {
        for (const auto& [from, to] : links_) {
            const auto same_leaf = [leaf = to.leaf](const Place& place) { return place.leaf == leaf; };
            if (from == reached[at] && std::none_of(reached.begin(), reached.end(), same_leaf)) reached.push_back(to);
        }
    }
    return reached;
}

}  // namespace tidemark
