#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/load_plan.h"

// Which rows of a query an input's row can bear on. A column is traced to an input's when a row of that input can
// affect only the result's rows in which the column has the value that follows from the row's own.
namespace tidemark {

// A column of a table, under the casts to DATE and calls of date_trunc that lead from it to the traced one.
struct TracedColumn {
    std::string column;
    std::vector<std::string> floors;
    auto operator<=>(const TracedColumn&) const = default;
};

struct Origin {
    std::size_t node = 0;
    std::string object;  // Which of the node's objects has the column.
    TracedColumn traced;
    auto operator<=>(const Origin&) const = default;
};

struct Lineage {
    std::set<Origin> origins;
    std::map<std::size_t, std::string> untraced;  // The nodes whose rows may bear on any value, and why.
    // Those of the query's own tables that can be cut down to the rows of some values, by their place in its tables.
    std::map<std::size_t, TracedColumn> restrictable;
};

// As planned, if its node has been, and otherwise as the warehouse has them.
Columns published_columns(const Planning& planning, const std::string& object);

enum class Tracing {
    Influence,  // As above. Every table that is read, directly or through views, must then be a node's.
    Values,     // Only where the column's values come from, whatever else bears on its rows.
};
Lineage trace_output(const Planning& planning, const ParsedQuery& query, const Columns& outputs,
                     const Identifier& column, Tracing tracing = Tracing::Influence);
Lineage trace_column(const Planning& planning, const Provided& object, const Identifier& column,
                     Tracing tracing = Tracing::Influence);

}  // namespace tidemark
