#include "extract/postgres_types.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/dialect.h"

namespace tidemark {
namespace {

using Kind = Type::Kind;

std::string brackets(int dimensions) {
    std::string text;
    for (int count = 0; count < dimensions; ++count) text += "[]";
    return text;
}

struct Nested {
    std::string element;
    int dimensions = 0;
};

Nested unnest(std::string_view name) {
    int dimensions = 0;
    for (; name.ends_with("[]"); name.remove_suffix(2)) ++dimensions;
    return {std::string(name), dimensions};
}

Nested unnest(const Type& type) {
    return unnest(duckdb_dialect(Runner::Tidemark)->type_name(type).text());
}

// Follows domains and arrays down to a base type. The reg types and pg_ types mean nothing on another server.
Sql base_types(const PGresult* shape) {
    std::vector<Sql> columns;
    for (int at = 0; at < PQnfields(shape); ++at) {
        columns.push_back(row_of({Sql::number(at), Sql::number(PQftype(shape, at)), Sql::number(PQfmod(shape, at)),
                                  Sql::number(PQftable(shape, at)), Sql::number(PQftablecol(shape, at))}));
    }
    return sql(R"(
        WITH RECURSIVE steps (place, type, modifier, declared_dimensions, is_array, depth) AS (
            SELECT place, CAST(type AS oid), modifier, CAST(attndims AS integer), false, 0
            FROM (VALUES {columns}) AS columns (place, type, modifier, relation, number)
            LEFT JOIN pg_attribute ON attrelid = CAST(relation AS oid) AND attnum = number
            UNION ALL
            SELECT place, CASE WHEN typtype = 'd' THEN typbasetype ELSE typelem END,
                   CASE WHEN typtype = 'd' THEN typtypmod ELSE modifier END,
                   declared_dimensions, is_array OR typtype <> 'd', depth + 1
            FROM steps JOIN pg_type ON oid = type
            WHERE typtype = 'd' OR (NOT is_array AND typinput = CAST('array_in' AS regproc))
        )
        SELECT DISTINCT ON (place)
               CASE WHEN oid < 10000 AND typtype IN ('b', 'r', 'm') AND typcategory <> 'A'
                         AND CAST(typreceive AS oid) <> 0 AND typname !~ '^(reg|pg_|name$|char$)'
                    THEN CAST(typname AS text) ELSE '' END,
               CASE typname WHEN 'oid' THEN 'bigint'
                            WHEN 'money' THEN format('numeric(19,%s)', scale(CAST(CAST(0 AS money) AS numeric)))
                            ELSE format_type(type, modifier) END,
               CASE WHEN is_array THEN least(greatest(declared_dimensions, 1), 6) ELSE 0 END
        FROM steps JOIN pg_type ON oid = type
        ORDER BY place, depth DESC)",
               {{"columns", commas(columns)}});
}

Type duckdb_decimal(const Type& numeric) {
    if (numeric.precision == 0) return Type::decimal(38, 12);
    const int scale = std::max(numeric.scale, 0);
    const int precision = std::max(numeric.precision - numeric.scale, 0) + scale;
    return precision <= 38 ? Type::decimal(precision, scale) : Type::text();
}

Type duckdb_scalar(std::string_view name, const Type& type) {
    if (name == "interval") return type_of({Form::Kind::Interval});
    if (name == "timetz") return {.spelling = "TIME WITH TIME ZONE"};
    if (type.kind == Kind::Decimal) return duckdb_decimal(type);
    if (type.kind == Kind::Json) return {Kind::Json};
    return type_of(form_of(type));
}

Type warehouse_type(const Nested& source, std::string_view spelling, bool for_postgres) {
    const Type scalar = parse_type(source.element.empty() ? "text" : spelling);
    if (for_postgres) return parse_type(scalar.spelling + brackets(std::min(source.dimensions, 1)));
    const Type element = duckdb_scalar(source.element, scalar);
    if (source.dimensions == 0) return element;
    return parse_type(duckdb_dialect(Runner::Tidemark)->type_name(element).text() + brackets(source.dimensions));
}

bool is_numeric(std::string_view name) {
    return name == "numeric" || name == "money";
}

// A numeric is decoded straight into the decimal that is wanted, which may hold more than the column's own.
Form scalar_form(std::string_view name, const Type& own, const Type& wanted) {
    if (is_numeric(name)) return wanted.kind == Kind::Decimal ? form_of(wanted) : Form{};
    return wanted.kind == Kind::Text && own.kind != Kind::Bytes ? Form{} : form_of(own);
}

Sql cast_to(const Sql& value, const std::string& type, bool is_array) {
    return sql("CAST({value} AS {type})", {{"value", value}, {"type", Sql::verbatim(type + (is_array ? "[]" : ""))}});
}

// A cast to text would drop a char's padding, add a mask to an inet and a currency sign to money.
Sql as_text(const Sql& value, const Nested& source, bool is_array) {
    if (is_array != (source.dimensions > 0)) return cast_to(value, "text", is_array);
    if (source.element == "bpchar") return value;
    if (source.element == "money") return cast_to(cast_to(value, "numeric", is_array), "text", is_array);
    if (source.element == "inet" && !is_array) return sql("abbrev({value})", {{"value", value}});
    return cast_to(value, "text", is_array);
}

}  // namespace

std::vector<SourceColumn> describe_postgres_query(SourceSession& session, const Sql& query, bool for_postgres) {
    const PostgresResult shape = session.describe(query);
    const std::vector<std::string> names = names_in(shape.get());
    std::vector<SourceColumn> columns;
    if (names.empty()) return columns;
    for (const Row& row : session.query(base_types(shape.get()))) {
        const Nested source{row[0].value_or(""), std::stoi(row[2].value_or("0"))};
        columns.push_back({names.at(columns.size()), warehouse_type(source, row[1].value_or(""), for_postgres),
                           source.element + brackets(source.dimensions)});
    }
    return columns;
}

Form postgres_form(const SourceColumn& column, const Type& wanted) {
    const Nested source = unnest(column.source_type);
    if (source.dimensions == 0) return scalar_form(source.element, column.type, wanted);
    const Nested list = unnest(wanted);
    if (list.dimensions == 0) return {};
    const Type own = parse_type(unnest(column.type).element);
    const Type element = parse_type(list.element);
    // The warehouse casts a list as a whole, and would round its elements without a word.
    const bool is_checked = is_numeric(source.element) && element.kind == Kind::Decimal;
    if (!is_checked && element.kind != Kind::Float && !holds_all(element, own) &&
        !same_name(element.spelling, own.spelling)) {
        throw unfit_value(column.name, fmt::format("has elements that {} may not hold exactly", list.element));
    }
    Form form = scalar_form(source.element, own, element);
    form.dimensions = list.dimensions;
    return form;
}

Sql value_to_decode(const SourceField& field) {
    const Nested source = unnest(field.column.source_type);
    const bool is_array = field.form.dimensions > 0;
    if (field.form.kind == Form::Kind::Text) return as_text(field.value, source, is_array);
    if (source.element == "money") return cast_to(field.value, "numeric", is_array);
    return source.element == "oid" ? cast_to(field.value, "bigint", is_array) : field.value;
}

// An array holds its elements' type by number, so that of a domain must become that of its base.
Sql value_to_pass(const SourceField& field) {
    return postgres_dialect({})->cast(field.value, field.column.type);
}

}  // namespace tidemark
