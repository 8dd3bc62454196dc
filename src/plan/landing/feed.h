#pragma once

#include <functional>
#include <optional>
#include <string>

#include "plan/node_planner.h"

namespace tidemark {

// The rows of a table from outside, and what the settings and the conventions make of its columns.
struct Feed {
    // Reports settings that name no column.
    Feed(NodePlanner& planner, const ExtractedTable& table, const OutsideShape& shape, std::string subject);

    const ExtractedTable* table;
    std::string subject;
    Columns columns;
    std::vector<std::string> left_out;

    enum class KeyOrigin { Declared, Source, Guessed };
    Columns key;
    KeyOrigin key_origin = KeyOrigin::Declared;
    std::optional<Column> cursor;

    // Adds the step that copies all rows into a table with these columns, and gives their count.
    std::function<Fact(const TableName&)> copy_all;
    // Set instead where the rows are already in the warehouse.
    std::optional<Sql> relation;

    // Whether `copy_all` can fill a table with no step in between.
    [[nodiscard]] bool copies_directly(const NodePlanner& planner) const;
    // A relation of all the rows, but for erased ones.
    [[nodiscard]] Sql all_rows(NodePlanner& planner) const;
};

// An empty scratch table, which `fill` is called to fill.
Staged stage_by(NodePlanner& planner, std::string_view name, const Columns& columns,
                const std::function<Fact(const TableName&)>& fill);

}  // namespace tidemark
