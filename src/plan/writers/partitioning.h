#pragma once

#include <optional>

#include "plan/node_planner.h"

namespace tidemark {

// How a table's rows fall into partitions.
struct Partitioning {
    Column column;
    std::optional<Granularity> granularity;

    // The type of a partition's value.
    [[nodiscard]] Type type() const;
    // The partition that a value of the column belongs to.
    [[nodiscard]] Sql of(const Dialect& dialect, const Sql& value) const;
    [[nodiscard]] Sql of_row(const Dialect& dialect) const { return of(dialect, column.name); }
    // A condition on the column itself, which an engine can skip blocks by, for the partitions from `first` to `last`.
    [[nodiscard]] Sql within(const Sql& first, const Sql& last) const;
};

std::string_view unit_name(Granularity granularity);

// The partitions that `lookback` has frozen are those before a bound, which only ever moves forward.
class Frost {
public:
    Frost(NodePlanner& planner, const TableName& target, const Partitioning& partitioning, Interval lookback);

    // Conditions on a row of the query or the target, and on a partition's value.
    [[nodiscard]] Sql thawed_row() const;
    [[nodiscard]] Sql thawed(const Sql& partition) const;

private:
    const Dialect* dialect_;
    Partitioning partitioning_;
    Fact bound_;
};

}  // namespace tidemark
