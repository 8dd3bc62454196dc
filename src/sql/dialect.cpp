#include "sql/dialect.h"

#include "base/errors.h"

namespace tidemark {

Sql Dialect::float_to_decimal(const Sql& value, const Type& /*from*/, const Type& to) const {
    return cast(cast(value, Type::text()), to);
}

Sql Dialect::exact_text(const std::vector<Sql>& /*values*/) const {
    throw Failure("this engine has no stand-in for EXCEPT ALL");
}

Sql Dialect::known_value_aggregate(bool /*first*/) const {
    throw Failure("this engine has no stand-in for IGNORE NULLS");
}

Sql Dialect::greatest(const std::vector<Sql>& values) const {
    return sql("greatest({values})", {{"values", commas(values)}});
}

Sql Dialect::least(const std::vector<Sql>& values) const {
    return sql("least({values})", {{"values", commas(values)}});
}

Sql Dialect::places_of(const Sql& text) const {
    return sql("length(rtrim(split_part(trim({text}), '.', 2), '0'))", {{"text", text}});
}

Sql Dialect::comma_list(const Sql& text) const {
    return sql("string_agg({text}, ', ' ORDER BY {text})", {{"text", text}});
}

Sql Dialect::to_utc(const Sql& zoned) const {
    return sql("({value} AT TIME ZONE 'UTC')", {{"value", zoned}});
}

Sql Dialect::shifted(const Sql& value, const Type& /*type*/, Direction direction, Interval length) const {
    const Sql amount = length.unit == Interval::Unit::Count
                           ? Sql::number(length.amount)
                           : sql("INTERVAL {length}", {{"length", Sql::literal(format_interval(length))}});
    return Sql::join({value, direction == Direction::Later ? sql("+") : sql("-"), amount}, " ");
}

Sql Dialect::next_microsecond(const Sql& timestamp) const {
    return sql("{time} + INTERVAL '1 microsecond'", {{"time", timestamp}});
}

Sql Dialect::truncated(const Sql& time, const Type& /*type*/, std::string_view unit) const {
    return sql("date_trunc({unit}, {time})", {{"unit", Sql::literal(unit)}, {"time", time}});
}

Sql Dialect::literal_rows(const std::vector<std::vector<Sql>>& rows, const Identifier& alias,
                          const std::vector<Identifier>& columns) const {
    return sql("(VALUES\n    {rows}\n) AS {alias} ({columns})",
               {{"rows", Sql::join(each(rows, row_of), ",\n")},
                {"alias", alias},
                {"columns", commas({columns.begin(), columns.end()})}});
}

Sql Dialect::each_member(const Sql& items, const Sql& list, const Identifier& member, const Sql& rows) const {
    return sql("SELECT {items}, unnest({list}) AS {member}\nFROM {rows} AS r",
               {{"items", items}, {"list", list}, {"member", member}, {"rows", rows}});
}

Sql Dialect::without_members(const Sql& list, const std::vector<Sql>& unwanted) const {
    return sql("(SELECT {rest} FROM (SELECT unnest({list}) AS _tm_member) AS m WHERE _tm_member NOT IN ({unwanted}))",
               {{"rest", text_set(sql("_tm_member"))}, {"list", list}, {"unwanted", commas(unwanted)}});
}

Sql Dialect::has_any_member(const Sql& list, const std::vector<Sql>& wanted) const {
    return sql(
        "{list} && {wanted}",
        {{"list", list}, {"wanted", cast(sql("ARRAY[{texts}]", {{"texts", commas(wanted)}}), Type::text_list())}});
}

Sql Dialect::delete_matching(const TableName& table, const Sql& rows, const Sql& condition) const {
    return sql("DELETE FROM {table} AS t\nUSING {rows} AS r\nWHERE {condition}",
               {{"table", table}, {"rows", rows}, {"condition", condition}});
}

Sql Dialect::create_scratch_from_text(const Identifier& /*name*/, const Sql& /*text*/) const {
    throw Failure("a script for this engine cannot run computed text");
}

Sql Dialect::list_names(const std::vector<Identifier>& /*schemas*/) const {
    return sql(R"(
        SELECT lower(table_schema || '.' || table_name) AS name
        FROM information_schema.tables
        WHERE table_catalog = current_database())");
}

Sql Dialect::create_function(const TableFunction& /*function*/) const {
    throw Failure("this engine has no table functions");
}

Sql Dialect::drop_function(const TableName& /*name*/) const {
    throw Failure("this engine has no table functions");
}

Sql Dialect::cast(const Sql& value, const Type& type) const {
    return sql("CAST({value} AS {type})", {{"value", value}, {"type", type_name(type)}});
}

Sql Dialect::null(const Type& type) const {
    return cast(sql("NULL"), type);
}

Sql Dialect::typed_literal(const std::optional<std::string>& text, const Type& type) const {
    return text ? cast(Sql::literal(*text), type) : null(type);
}

Sql Dialect::timestamp(Timestamp time) const {
    return retimed(Sql::literal(format_timestamp(time)), Type::text(), Type::timestamp());
}

}  // namespace tidemark
