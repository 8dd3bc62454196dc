#include "extract/sink.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/conversion.h"

namespace tidemark {
namespace {

Sql name_list(const Columns& columns) {
    return commas(each(columns, [](const Column& column) { return Sql(column.name); }));
}

Sql copy_into(const Sql& table, const Columns& columns) {
    return sql("COPY {table} ({columns}) FROM STDIN (FORMAT binary)",
               {{"table", table}, {"columns", name_list(columns)}});
}

}  // namespace

Sink::Sink(const ConnectionSettings& warehouse)
    : is_postgres_(std::holds_alternative<PostgresSettings>(warehouse.database)),
      dialect_(is_postgres_ ? postgres_dialect({warehouse.metadata_schema}) : duckdb_dialect(Runner::Tidemark)) {}

// In a binary COPY, json and varchar are sent as text is, and are checked on arrival.
bool Sink::needs_converting(const Type& carried, const Type& wanted) const {
    const std::string name = dialect_->type_name(wanted).text();
    if (same_name(dialect_->type_name(carried).text(), name)) return false;
    if (is_postgres_ && carried.kind == Type::Kind::Text) {
        return name != "json" && (wanted.kind != Type::Kind::Text || wanted.precision != 0);
    }
    return carried.kind != wanted.kind || carried.kind != Type::Kind::Decimal || !holds_all(wanted, carried);
}

Sql Sink::insert_converted(const Columns& carried, const Sql& from, const Destination& destination) const {
    std::vector<Sql> values;
    for (const Column& wanted : destination.columns) {
        const Type& type = carried[values.size()].type;
        values.push_back(convert(*dialect_, wanted.name, type, wanted.type, wanted.name.name));
    }
    return sql(
        "INSERT INTO {table} ({columns})\nSELECT {values}\nFROM {from}",
        {{"table", destination.table}, {"columns", name_list(carried)}, {"values", commas(values)}, {"from", from}});
}

std::int64_t Sink::convert_in_postgres(RowFeed& feed, const Columns& carried, const Destination& destination) const {
    const Identifier staging{"_tm_carried"};
    const auto definitions = each(carried, [&](const Column& column) {
        return sql("{name} {type}", {{"name", column.name}, {"type", dialect_->type_name(column.type)}});
    });
    Connection& connection = destination.connection;
    connection.execute(
        sql("CREATE TEMPORARY TABLE {name} ({columns})", {{"name", staging}, {"columns", commas(definitions)}}));
    connection.execute_fed(copy_into(staging, carried), feed);
    const std::int64_t rows = connection.execute(insert_converted(carried, staging, destination));
    connection.execute(sql("DROP TABLE {name}", {{"name", staging}}));
    return rows;
}

Copied Sink::write(RowFeed& feed, const std::vector<Type>& carried, const Destination& destination) const {
    Columns columns;
    std::vector<std::string> conversions;
    for (const Column& wanted : destination.columns) {
        const Type& type = columns.emplace_back(Column{wanted.name, carried.at(columns.size())}).type;
        if (!needs_converting(type, wanted.type)) continue;
        conversions.push_back(fmt::format("'{}' to {}", wanted.name.name, dialect_->type_name(wanted.type).text()));
    }
    feed.names = column_names(columns);

    Copied copied;
    Connection& connection = destination.connection;
    try {
        if (!is_postgres_) {
            copied.rows = connection.execute_fed(insert_converted(columns, sql("tidemark_feed()"), destination), feed);
        } else if (conversions.empty()) {
            copied.rows = connection.execute_fed(copy_into(destination.table, columns), feed);
        } else {
            copied.rows = convert_in_postgres(feed, columns, destination);
        }
    } catch (const DatabaseError& error) {
        if (!error.is_about_a_value() || conversions.empty()) throw;
        // An engine's own message about a cast need not name the column.
        throw Failure(
            fmt::format("{}\nThe load converts {}. `columns: {{NAME: text}}` keeps a column's values as they are",
                        error.what(), join(conversions, ", ")));
    }
    for (const auto& stream : feed.streams) {
        for (std::string& note : stream->notes()) copied.notes.push_back(std::move(note));
    }
    return copied;
}

std::vector<Type> types_of(const std::vector<Form>& forms) {
    std::vector<Type> types;
    for (const Form& form : forms) {
        Type& type = types.emplace_back(type_of(form));
        for (int level = 0; level < form.dimensions; ++level) {
            type = parse_type(duckdb_dialect(Runner::Tidemark)->type_name(type).text() + "[]");
        }
    }
    return types;
}

}  // namespace tidemark
