#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/dialect.h"
#include "sql/dialects/trino_lease.h"

namespace tidemark {
namespace {

using Kind = Type::Kind;

constexpr int most_digits = 38;
constexpr int microsecond_digits = 6;

std::string integer_name(const Type& type) {
    const int bits = type.precision + (type.is_unsigned ? 1 : 0);
    if (bits <= 32) return "integer";
    if (bits <= 64) return "bigint";
    return bits <= 65 ? "decimal(20,0)" : "decimal(38,0)";
}

// As Iceberg has them: no short integers, no limits on text, and no times coarser than microseconds.
std::string spelling_of(const Type& type) {
    const int fraction = std::max(type.precision, microsecond_digits);
    switch (type.kind) {
        case Kind::Boolean:
            return "boolean";
        case Kind::Integer:
            return integer_name(type);
        case Kind::Decimal:
            if (type.precision == 0) return "decimal(38,12)";
            return fmt::format("decimal({},{})", std::min(type.precision, most_digits), type.scale);
        case Kind::Float:
            return type.precision == 32 ? "real" : "double";
        case Kind::Bytes:
            return "varbinary";
        case Kind::Date:
            return "date";
        case Kind::Time:
            return fmt::format("time({})", fraction);
        case Kind::Timestamp:
            return fmt::format("timestamp({})", fraction);
        case Kind::ZonedTimestamp:
            return fmt::format("timestamp({}) with time zone", fraction);
        case Kind::Uuid:
            return "uuid";
        case Kind::TextList:
            return "array(varchar)";
        case Kind::Text:
        case Kind::Json:
            return "varchar";
        case Kind::Other:
            break;
    }
    return replace_all(type.spelling, ", ", ",");
}

bool is_nested(const Type& type) {
    const std::string name = lower(type.spelling);
    return type.kind == Kind::TextList || name.starts_with("array") || name.starts_with("map") ||
           name.starts_with("row");
}

// One text for any number of values, in which NULL and the ends of each are plain to see.
Sql row_text(const std::vector<Sql>& values) {
    constexpr std::size_t most_arguments = 200;
    std::vector<Sql> lists;
    for (std::size_t first = 0; first < values.size(); first += most_arguments) {
        std::vector<Sql> texts;
        for (std::size_t at = first; at < std::min(values.size(), first + most_arguments); ++at)
            texts.push_back(sql("CAST({value} AS varchar)", {{"value", values[at]}}));
        lists.push_back(sql("json_format(CAST(ARRAY[{texts}] AS json))", {{"texts", commas(texts)}}));
    }
    return Sql::join(lists, " || ");
}

// Trino's own functions give NULL if any value is.
Sql skipping_nulls(const Sql& function, const std::vector<Sql>& values) {
    if (values.size() == 1) return values.front();
    return sql("{function}(filter(ARRAY[{values}], v -> v IS NOT NULL))",
               {{"function", function}, {"values", commas(values)}});
}

// The statements on the cluster that may write a source. Ours write only nodes, which the ledger follows.
Sql other_writers() {
    return sql(R"(
        SELECT created, "end" FROM system.runtime.queries
        WHERE coalesce(source, '') NOT LIKE 'tidemark run %' AND query NOT LIKE '/* tidemark script %'
          AND regexp_like(query, '(?i)\b(insert|merge|update|create)\b'))");
}

class TrinoDialect final : public Dialect {
public:
    TrinoDialect(Identifier catalog, const Identifier& metadata_schema)
        : catalog_(std::move(catalog)), ledger_(metadata_schema), scratch_{"_tm_scratch_" + metadata_schema.name} {}

    [[nodiscard]] Traits traits() const override {
        return {.longest_name = 128,  // A Hive metastore's limit.
                .names_ignore_case = true,
                .prefers_merge = true,
                .ignore_nulls = IgnoreNulls::AfterBrackets,
                .compares_every_type = true,
                .has_transactions = false,
                .has_table_functions = false,
                .reads_text_as_time = false,
                .runs_computed_text = false,
                .has_slow_statements = true};
    }

    [[nodiscard]] Sql type_name(const Type& type) const override { return Sql::verbatim(spelling_of(type)); }

    [[nodiscard]] std::optional<Type> storable(const Type& type) const override {
        Type kept = type;
        if (type.is_time() || type.kind == Kind::Time) kept.precision = microsecond_digits;
        if (type.spelling == "unknown" || type.spelling.starts_with("char(")) kept = Type::text();
        if (type.kind == Kind::Other)
            kept.spelling = replace_all(replace_all(type.spelling, "tinyint", "integer"), "smallint", "integer");
        const std::string name = spelling_of(kept);
        return name == replace_all(type.spelling, ", ", ",") ? std::nullopt : std::optional(parse_type(name));
    }

    [[nodiscard]] Sql text_of(const Sql& value, const Type& type) const override {
        if (type.kind == Kind::Bytes) return sql("to_hex({value})", {{"value", value}});
        if (type.kind == Kind::Json || is_nested(type))
            return sql("json_format(CAST({value} AS json))", {{"value", value}});
        // A cast would give 1.5E0, and six zeros after the seconds.
        if (type.kind == Kind::Float) return sql("IF({value} IS NOT NULL, format('%s', {value}))", {{"value", value}});
        if (type.kind == Kind::Timestamp)
            return sql(R"(regexp_replace(CAST({value} AS varchar), '\.0*$|(\.\d*?)0+$', '$1'))", {{"value", value}});
        return cast(value, Type::text());
    }

    // A form that can also be cast to text, which is what the hashes need.
    [[nodiscard]] Sql comparable(const Sql& value, const Type& type) const override {
        if (type.kind == Kind::ZonedTimestamp) return sql("at_timezone({value}, 'UTC')", {{"value", value}});
        return type.kind == Kind::Bytes || type.kind == Kind::Json || is_nested(type) ? text_of(value, type) : value;
    }

    [[nodiscard]] Sql quick_hash(const std::vector<Sql>& values) const override {
        return sql("from_big_endian_64(xxhash64(to_utf8({text})))", {{"text", row_text(values)}});
    }

    // Not checksum(), which takes NULL for 0.
    [[nodiscard]] Sql group_digest(const std::vector<Sql>& values) const override {
        return sql("CAST(sum(CAST({hash} AS decimal(19,0))) AS varchar)", {{"hash", quick_hash(values)}});
    }

    [[nodiscard]] Sql sha256(const Sql& text) const override {
        return sql("lower(to_hex(sha256(to_utf8({text}))))", {{"text", text}});
    }

    [[nodiscard]] Sql fail(const Sql& message) const override {
        return sql("CAST(fail({message}) AS boolean)", {{"message", message}});
    }

    [[nodiscard]] Sql silently(const Sql& query) const override { return query; }

    [[nodiscard]] Sql text_set(const Sql& value) const override {
        return sql("array_sort(array_distinct(array_agg({value}) FILTER (WHERE {value} IS NOT NULL)))",
                   {{"value", value}});
    }

    [[nodiscard]] Sql greatest(const std::vector<Sql>& values) const override {
        return skipping_nulls(sql("array_max"), values);
    }
    [[nodiscard]] Sql least(const std::vector<Sql>& values) const override {
        return skipping_nulls(sql("array_min"), values);
    }

    [[nodiscard]] Sql comma_list(const Sql& text) const override {
        return sql("array_join(array_sort(array_agg({text})), ', ')", {{"text", text}});
    }

    [[nodiscard]] Sql to_utc(const Sql& zoned) const override {
        return cast(sql("at_timezone({time}, 'UTC')", {{"time", zoned}}), Type::timestamp());
    }

    [[nodiscard]] Sql from_utc(const Sql& timestamp) const override {
        return sql("with_timezone({time}, 'UTC')", {{"time", timestamp}});
    }

    [[nodiscard]] Sql to_local(const Sql& time, const Type& type) const override {
        return cast(in_session_zone(time, type), Type::timestamp());
    }

    [[nodiscard]] Sql parse_zoned(const Sql& text) const override {
        return Dialect::parse_zoned(sql(R"(regexp_replace(trim({text}), '(\d)T(\d)', '$1 $2'))", {{"text", text}}));
    }

    [[nodiscard]] Sql shifted(const Sql& value, const Type& type, Direction direction, Interval length) const override {
        if (length.unit == Interval::Unit::Count) return Dialect::shifted(value, type, direction, length);
        return sql("date_add({unit}, {amount}, {time})",
                   {{"unit", Sql::literal(split(format_interval({1, length.unit}), ' ').back())},
                    {"amount", Sql::number(direction == Direction::Later ? length.amount : -length.amount)},
                    {"time", type.kind == Kind::Date ? cast(value, Type::timestamp()) : in_session_zone(value, type)}});
    }

    // Intervals end at milliseconds.
    [[nodiscard]] Sql next_microsecond(const Sql& timestamp) const override {
        const Sql count = cast(microseconds(timestamp, Type::timestamp()), Type::decimal(most_digits, 0));
        return to_utc(sql("from_unixtime_nanos(({count} + 1) * 1000)", {{"count", count}}));
    }

    [[nodiscard]] Sql truncated(const Sql& time, const Type& type, std::string_view unit) const override {
        return Dialect::truncated(type.kind == Kind::Date ? cast(time, Type::timestamp()) : in_session_zone(time, type),
                                  type, unit);
    }

    [[nodiscard]] Sql microseconds(const Sql& time, const Type& type) const override {
        return sql(
            "(date_diff('second', TIMESTAMP '1970-01-01', date_trunc('second', {time})) * 1000000"
            " + CAST(substr(CAST({time} AS varchar), -6) AS bigint))",
            {{"time", type.kind == Kind::ZonedTimestamp ? to_utc(time) : cast(time, Type::timestamp())}});
    }

    [[nodiscard]] Sql md5_number(const std::vector<Sql>& values) const override {
        const auto texts = each(values, [&](const Sql& value) { return cast(value, Type::text()); });
        return sql("from_base(substr(to_hex(md5(to_utf8(concat_ws('|', {texts})))), 1, 15), 16)",
                   {{"texts", commas(texts)}});
    }

    [[nodiscard]] Sql divide(const Sql& number, const Sql& divisor) const override {
        return Sql::join({number, divisor}, " / ");
    }

    [[nodiscard]] Sql each_member(const Sql& items, const Sql& list, const Identifier& member,
                                  const Sql& rows) const override {
        return sql("SELECT {items}, {member}\nFROM {rows} AS r\nCROSS JOIN UNNEST({list}) AS m ({member})",
                   {{"items", items}, {"list", list}, {"member", member}, {"rows", rows}});
    }

    // Trino 434 fails there on an array without elements if it comes straight from Parquet (trinodb/trino#20065).
    [[nodiscard]] Sql joinable(const Sql& value, const Type& type) const override {
        return spelling_of(type).starts_with("array") ? sql("transform({list}, m -> m)", {{"list", value}}) : value;
    }

    [[nodiscard]] Sql without_members(const Sql& list, const std::vector<Sql>& unwanted) const override {
        return sql("nullif(filter({list}, member -> member NOT IN ({unwanted})), ARRAY[])",
                   {{"list", list}, {"unwanted", commas(unwanted)}});
    }

    [[nodiscard]] Sql has_any_member(const Sql& list, const std::vector<Sql>& wanted) const override {
        return sql("any_match({list}, member -> member IN ({wanted}))", {{"list", list}, {"wanted", commas(wanted)}});
    }

    // A recursive query is unrolled when it is planned, to ten steps at most.
    [[nodiscard]] Sql running_value(const Sql& step, const Type& type, const Columns& inputs,
                                    const Sql& window) const override {
        const auto names = each(inputs, [](const Column& input) { return Sql(input.name); });
        const auto fields = each(inputs, [&](const Column& input) {
            return Sql::join({input.name, type_name(input.type)}, " ");
        });
        return sql(R"(
            reduce(array_agg(CAST(ROW({names}) AS ROW({fields}))) OVER ({window}), {nothing},
                   (_tm_so_far, d) -> {step},
                   _tm_so_far -> _tm_so_far))",
                   {{"names", commas(names)},
                    {"fields", commas(fields)},
                    {"window", window},
                    {"nothing", null(type)},
                    {"step", step}});
    }

    [[nodiscard]] std::vector<Sql> begin_session(const std::string& timezone) const override {
        return {sql("USE {catalog}.information_schema", {{"catalog", catalog_}}),
                sql("SET TIME ZONE {zone}", {{"zone", Sql::literal(timezone)}})};
    }

    [[nodiscard]] std::vector<Sql> take_locks(const std::string& script, const std::vector<std::string>& /*names*/,
                                              const std::vector<Sql>& recovery) const override {
        return take_lease_in_script(ledger_, script, recovery);
    }

    [[nodiscard]] std::vector<Sql> release_locks(const std::string& script,
                                                 const std::vector<std::string>& /*names*/) const override {
        return release_lease_in_script(ledger_, script);
    }

    [[nodiscard]] Sql holder_died() const override { return lease_is_dead(ledger_); }
    [[nodiscard]] Sql statement_tag(const std::string& script) const override { return script_tag(script); }
    [[nodiscard]] std::vector<Sql> begin_load(const std::vector<Sql>& /*pinned*/) const override { return {}; }

    [[nodiscard]] Sql read_clocks() const override {
        return sql(R"(
            SELECT {now} AS clock, coalesce(min({began}), {now}) AS safe_clock, CAST(NULL AS varchar) AS doubt
            FROM (
                {writers}
            ) AS writers
            WHERE "end" IS NULL AND created < current_timestamp)",
                   {{"now", utc_now()}, {"began", to_utc(sql("created"))}, {"writers", other_writers()}});
    }

    [[nodiscard]] Sql is_quiet(const Sql& clock) const override {
        return sql(R"(
            NOT EXISTS (
                {writers}
                  AND ("end" IS NULL OR "end" >= {clock})
            ))",
                   {{"writers", other_writers()}, {"clock", from_utc(clock)}});
    }

    [[nodiscard]] Sql utc_now() const override { return to_utc(sql("current_timestamp(6)")); }

    [[nodiscard]] Sql rfc3339(const Sql& timestamp) const override {
        return sql("replace({time}, ' ', 'T') || 'Z'", {{"time", text_of(timestamp, Type::timestamp())}});
    }

    [[nodiscard]] TableName scratch_table(const Identifier& name) const override { return {scratch_, name}; }

    [[nodiscard]] Sql create_scratch_schema() const override {
        return sql("CREATE SCHEMA IF NOT EXISTS {schema}", {{"schema", scratch_}});
    }

    [[nodiscard]] Sql drop_scratch_schema() const override {
        return sql("DROP SCHEMA IF EXISTS {schema} CASCADE", {{"schema", scratch_}});
    }

    [[nodiscard]] Sql create_scratch(const Identifier& name, const Sql& query) const override {
        return sql("CREATE OR REPLACE TABLE {name} AS\n{query}", {{"name", scratch_table(name)}, {"query", query}});
    }

    [[nodiscard]] std::vector<Sql> drop_scratch(const std::vector<Identifier>& /*names*/) const override { return {}; }

    [[nodiscard]] Sql list_objects(const std::vector<Identifier>& schemas) const override {
        return sql(R"(
            SELECT table_schema, table_name, IF(table_type = 'VIEW', 'view', 'table')
            FROM information_schema.tables WHERE table_schema IN ({schemas})
            UNION ALL
            SELECT schema_name, '', 'schema' FROM information_schema.schemata WHERE schema_name IN ({schemas}))",
                   {{"schemas", texts_of(schemas)}});
    }

    [[nodiscard]] Sql list_names(const std::vector<Identifier>& schemas) const override {
        return sql(
            "SELECT table_schema || '.' || table_name AS name FROM information_schema.tables WHERE table_schema IN "
            "({schemas})",
            {{"schemas", texts_of(schemas)}});
    }

    [[nodiscard]] Sql list_stamps(const std::vector<TableName>& tables) const override {
        return union_all(each(tables, [](const TableName& table) {
            return sql("SELECT {schema}, {table}, CAST(snapshot_id AS varchar) FROM {refs} WHERE name = 'main'",
                       {{"schema", Sql::literal(table.schema.name)},
                        {"table", Sql::literal(table.table.name)},
                        {"refs", TableName{table.schema, {table.table.name + "$refs"}}}});
        }));
    }

    [[nodiscard]] Sql rename_target(const TableName& name) const override { return name; }

    // A partition for each instant would be a file for each row.
    [[nodiscard]] Sql table_options(const Layout& layout) const override {
        if (!layout.partition) return {};
        const Kind kind = layout.partition->type.kind;
        if (kind == Kind::Float || kind == Kind::Other || kind == Kind::TextList) return {};
        std::string unit = layout.unit;
        if (kind == Kind::Date && unit != "month") unit.clear();
        if (unit.empty() && (kind == Kind::Timestamp || kind == Kind::ZonedTimestamp)) unit = "day";
        const std::string column = Sql(Identifier{lower(layout.partition->name.name)}).text();
        return sql("WITH (partitioning = ARRAY[{field}])",
                   {{"field", Sql::literal(unit.empty() ? column : fmt::format("{}({})", unit, column))}});
    }

    [[nodiscard]] std::vector<Sql> tidy(const TableName& table, std::chrono::seconds kept) const override {
        const Sql age = Sql::literal(fmt::format("{}s", kept.count()));
        // A file that no snapshot has may belong to a write under way, so those keep the catalog's own limit of age.
        return {
            sql("ALTER TABLE {table} EXECUTE optimize", {{"table", table}}),
            sql("ALTER TABLE {table} EXECUTE remove_orphan_files", {{"table", table}}),
            sql("SET SESSION {catalog}.expire_snapshots_min_retention = {age}", {{"catalog", catalog_}, {"age", age}}),
            sql("ALTER TABLE {table} EXECUTE expire_snapshots(retention_threshold => {age})",
                {{"table", table}, {"age", age}})};
    }

private:
    static Sql texts_of(const std::vector<Identifier>& names) {
        return commas(each(names, [](const Identifier& name) { return Sql::literal(name.name); }));
    }

    // Trino reckons in a value's own zone, which Iceberg gives as UTC.
    static Sql in_session_zone(const Sql& time, const Type& type) {
        return type.kind == Kind::ZonedTimestamp ? sql("at_timezone({time}, current_timezone())", {{"time", time}})
                                                 : time;
    }

    Identifier catalog_;
    Identifier ledger_;
    Identifier scratch_;
};

}  // namespace

std::unique_ptr<Dialect> trino_dialect(const Identifier& catalog, const Identifier& metadata_schema) {
    return std::make_unique<TrinoDialect>(catalog, metadata_schema);
}

}  // namespace tidemark
