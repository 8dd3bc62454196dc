#include "graph/query.h"

#include <algorithm>

namespace tidemark {

// Beside a plain column there can be no aggregate without GROUP BY.
bool ParsedQuery::is_plain_scan() const {
    if (!root || root->kind != Query::Kind::Select || root->from.kind != Relation::Kind::Table) return false;
    const auto is_column = [](const Term& term) {
        return term.kind == Term::Kind::Column || term.kind == Term::Kind::Star;
    };
    return std::any_of(root->terms.begin(), root->terms.end(), is_column) && root->side_tables.empty() &&
           root->groups.empty() && !root->groups_by_all && !root->is_distinct && root->window_partitions.empty();
}

}  // namespace tidemark
