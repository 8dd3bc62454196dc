#include "plan/writers/partitioning.h"

#include <array>

#include "base/text.h"
#include "sql/conversion.h"

namespace tidemark {

std::string_view unit_name(Granularity granularity) {
    constexpr std::array<std::string_view, 3> names{"hour", "day", "month"};
    return names.at(static_cast<std::size_t>(granularity));
}

Type Partitioning::type() const {
    return granularity && column.type.kind != Type::Kind::ZonedTimestamp ? Type::timestamp() : column.type;
}

Sql Partitioning::of(const Dialect& dialect, const Sql& value) const {
    if (!granularity) return value;
    const Sql time = same_type(dialect, column.type, type()) ? value : dialect.cast(value, type());
    return dialect.cast(
        sql("date_trunc({unit}, {time})", {{"unit", Sql::literal(unit_name(*granularity))}, {"time", time}}), type());
}

Sql Partitioning::within(const Sql& first, const Sql& last) const {
    if (!granularity)
        return sql("{column} BETWEEN {first} AND {last}", {{"column", column.name}, {"first", first}, {"last", last}});
    return sql("{column} >= {first} AND {column} < {last} + INTERVAL {length}",
               {{"column", column.name},
                {"first", first},
                {"last", last},
                {"length", Sql::literal("1 " + std::string(unit_name(*granularity)))}});
}

Frost::Frost(NodePlanner& planner, const TableName& target, const Partitioning& partitioning, Interval lookback)
    : dialect_(&planner.dialect), partitioning_(partitioning) {
    const Dialect& dialect = planner.dialect;
    const std::string source = "frozen before";
    planner.deployment.mark(source);
    const Sql mine = all_of({planner.is_mine(), sql("source = {source}", {{"source", Sql::literal(source)}})});
    const Sql definition = Sql::literal(lower(partitioning.of_row(dialect).text()));
    Type type = partitioning.type();
    if (lookback.amount > 0 && type.kind == Type::Kind::Date) type = Type::timestamp();
    if (lookback.amount > 0 && type.kind == Type::Kind::Integer) type = Type::decimal(38, 0);

    Sql newest = dialect.cast(partitioning.of(dialect, sql("(SELECT max({column}) FROM {table})",
                                                           {{"column", partitioning.column.name}, {"table", target}})),
                              type);
    if (lookback.amount > 0)
        newest = sql("{newest} - {lookback}", {{"newest", newest}, {"lookback", interval(lookback)}});
    const Sql stored = dialect.cast(
        sql("CASE WHEN cursor_definition = {definition} THEN mark END", {{"definition", definition}}), type);
    bound_ = planner.steps.measure("frozen_before", type,
                                   sql("greatest({stored}, {newest})", {{"stored", stored}, {"newest", newest}}),
                                   sql("FROM {marks} WHERE {mine}", {{"marks", planner.ledger.marks}, {"mine", mine}}));
    planner.steps.execute(sql("UPDATE {marks} SET mark = {bound}, cursor_definition = {definition} WHERE {mine}",
                              {{"marks", planner.ledger.marks},
                               {"bound", dialect.cast(bound_, Type::text())},
                               {"definition", definition},
                               {"mine", mine}}));
}

Sql Frost::thawed(const Sql& partition) const {
    return sql("({bound} IS NULL OR {partition} >= {bound} OR {partition} IS NULL)",
               {{"bound", bound_}, {"partition", partition}});
}

Sql Frost::thawed_row() const {
    const Sql by_column = thawed(partitioning_.column.name);
    return partitioning_.granularity ? all_of({by_column, thawed(partitioning_.of_row(*dialect_))}) : by_column;
}

}  // namespace tidemark
