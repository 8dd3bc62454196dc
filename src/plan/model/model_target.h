#pragma once

#include <optional>
#include <string>

#include "plan/leaders.h"
#include "plan/reader.h"
#include "plan/refusals.h"

// What the strategies that store rows have in common.
namespace tidemark {

struct ModelInput {
    Source source;
    Sql query;
    Sql a_table_is_empty;
    bool is_costly = false;
    Reading reading;

    // Binds the settings that are expressions. Nothing after a mistake.
    [[nodiscard]] std::optional<Binder> bind(NodePlanner& planner) const;
    [[nodiscard]] WipeGuard guard() const;
    // A read by the cursor, if there is one, in which rows bear on each other when they agree in `identity`.
    [[nodiscard]] Read read(const NodePlanner& planner, const Binder& binder, const Columns& identity) const;
    // The column that an expression is no more than, as a list of one, or else an empty list.
    [[nodiscard]] Columns column_named(const std::optional<Located>& expression) const;
    [[nodiscard]] Columns cursor_column() const { return column_named(reading.batch_expression); }
    // All the rows, evaluated once if that is costly.
    [[nodiscard]] Sql whole(NodePlanner& planner) const;
};

enum class Storing { Replace, Append, Merge, Partitions, History };

struct WantedTarget {
    Storing storing = Storing::Replace;
    Columns key{};
    Columns period{};  // A history's own columns, after the query's.
    Columns index{};
};

struct ModelTarget {
    TableName name;
    Columns columns;  // The query's, with the names and types that the table has for them.
    Columns key;
    TableShape shape;
    Sql conversions;  // The items that make `columns` of a row of the query.

    // The stored forms of some of the query's columns.
    [[nodiscard]] Columns stored(const Columns& some) const;
    // `rows` of the query in their stored types, followed by any further items.
    [[nodiscard]] Sql typed(const Sql& rows, const Identifier& alias, const Sql& further = {}) const;
};

TableName target_name(const NodePlanner& planner);

// Deploys the table. Refuses a changed key, and a change of strategy that would lose history.
ModelTarget deploy_target(NodePlanner& planner, const ModelInput& input, const WantedTarget& wanted);

// For a node that stores no rows any more.
void forget_strategy(NodePlanner& planner);

Columns without(Columns columns, const Columns& unwanted);

// Inserts a relation of typed rows, and counts them.
void insert_rows(NodePlanner& planner, const ModelTarget& target, const Sql& rows);

}  // namespace tidemark
