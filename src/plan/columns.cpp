#include "plan/columns.h"

#include <fmt/core.h>

#include "plan/step_builder.h"

namespace tidemark {

Columns operator+(Columns left, const Columns& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

Columns without(Columns columns, const Columns& unwanted) {
    std::erase_if(columns, [&](const Column& column) { return find_column(unwanted, column.name.name) != nullptr; });
    return columns;
}

Sql column_of(const Sql& row, const Identifier& column) {
    return Sql::join({row, column}, ".");
}

Sql aliased(const Sql& expression, const Identifier& name) {
    return expression == Sql(name) ? expression : Sql::join({expression, name}, " AS ");
}

Sql listed(const Columns& columns, const Sql& row) {
    return commas(each(columns, [&](const Column& column) { return column_of(row, column.name); }));
}

Sql nulls(const Dialect& dialect, const Columns& columns) {
    return commas(each(columns, [&](const Column& column) { return aliased(dialect.null(column.type), column.name); }));
}

Sql from_either(const Columns& columns, const Sql& left, const Sql& right) {
    return commas(each(columns, [&](const Column& column) {
        return sql("coalesce({left}.{name}, {right}.{name}) AS {name}",
                   {{"left", left}, {"right", right}, {"name", column.name}});
    }));
}

std::vector<Sql> comparables(const Dialect& dialect, const Columns& columns, const Sql& row) {
    return each(columns,
                [&](const Column& column) { return dialect.comparable(column_of(row, column.name), column.type); });
}

Columns as_compared(const Dialect& dialect, Columns columns) {
    for (Column& column : columns) {
        if (dialect.comparable(column.name, column.type) != Sql(column.name)) column.type = Type::text();
    }
    return columns;
}

Signature signature_of(const Dialect& dialect, const Columns& columns) {
    std::vector<Sql> parts = comparables(dialect, columns);
    if (parts.empty()) parts = {Sql::number(0)};
    const std::optional<Sql> fingerprint = dialect.fingerprint(parts);
    if (fingerprint) parts = {*fingerprint};

    // The parts are already comparable, so any plain type describes them well enough.
    Columns names;
    for (Sql& part : parts) {
        names.push_back({{fmt::format("_tm_part_{}", names.size() + 1)}, Type::integer()});
        part = aliased(part, names.back().name);
    }
    return {commas(parts), names, fingerprint.has_value()};
}

Sql same_key(const Columns& key, const Sql& left, const Sql& right) {
    return all_of(each(key, [&](const Column& column) {
        return Sql::join({column_of(left, column.name), column_of(right, column.name)}, " = ");
    }));
}

Sql differ(const Dialect& dialect, const Columns& columns, const Sql& left, const Sql& right) {
    return any_of(each(columns, [&](const Column& column) {
        return Sql::join({dialect.comparable(column_of(left, column.name), column.type),
                          dialect.comparable(column_of(right, column.name), column.type)},
                         " IS DISTINCT FROM ");
    }));
}

Sql any_null(const Columns& columns, const Sql& row) {
    return any_of(each(columns, [&](const Column& column) { return unmatched({column}, row); }));
}

Sql unmatched(const Columns& key, const Sql& row) {
    return sql("{column} IS NULL", {{"column", column_of(row, key.front().name)}});
}

Sql shown(const Dialect& dialect, const Columns& columns, const Sql& row) {
    const auto texts = each(columns, [&](const Column& column) {
        return sql("coalesce({text}, 'NULL')", {{"text", dialect.text_of(column_of(row, column.name), column.type)}});
    });
    return Sql::join(texts, " || '|' || ");
}

Sql having_key(const Sql& rows, const Columns& key, const Sql& keys) {
    return subquery(sql("SELECT r.*\nFROM {rows} AS r\nJOIN {keys} AS k ON {same}",
                        {{"rows", rows}, {"keys", keys}, {"same", same_key(key, sql("r"), sql("k"))}}));
}

Sql lacking_key(const Sql& rows, const Columns& key, const Sql& keys) {
    return subquery(sql("SELECT r.*\nFROM {rows} AS r\nLEFT JOIN {keys} AS k ON {same}\nWHERE {absent}",
                        {{"rows", rows},
                         {"keys", keys},
                         {"same", same_key(key, sql("r"), sql("k"))},
                         {"absent", unmatched(key, sql("k"))}}));
}

Sql joinable(const Dialect& dialect, const Sql& rows, const Columns& columns) {
    bool differs = false;
    const auto items = each(columns, [&](const Column& column) {
        const Sql value = dialect.joinable(column.name, column.type);
        differs = differs || value != column.name;
        return aliased(value, column.name);
    });
    return differs ? sql("(SELECT {items} FROM {rows} AS r)", {{"items", commas(items)}, {"rows", rows}}) : rows;
}

Sql where(const Sql& rows, const Sql& condition) {
    if (condition == boolean(true)) return rows;
    return sql("(SELECT * FROM {rows} AS r WHERE {condition})", {{"rows", rows}, {"condition", condition}});
}

Sql is_empty(const Sql& rows) {
    return sql("NOT EXISTS (SELECT 1 FROM {rows} AS r)", {{"rows", rows}});
}

Sql insert_into(const TableName& table, const Columns& columns, const Sql& query) {
    return sql("INSERT INTO {table} ({columns})\n{query}",
               {{"table", table}, {"columns", listed(columns)}, {"query", query}});
}

Sql is_true(const Sql& condition) {
    return sql("coalesce({condition}, FALSE)", {{"condition", condition}});
}

}  // namespace tidemark
