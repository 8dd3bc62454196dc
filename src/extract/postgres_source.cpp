#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/text.h"
#include "extract/postgres_decoder.h"
#include "extract/postgres_snapshot.h"
#include "extract/postgres_types.h"
#include "extract/source_database.h"
#include "sql/dialect.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

// Queries that together give each row once. Whichever stream is free takes the next.
struct Parts {
    std::vector<Sql> queries;
    std::atomic<std::size_t> next = 0;
};

class PartStream final : public RowStream, public CopyStream {
public:
    PartStream(PostgresSnapshot::Lease session, std::shared_ptr<Parts> parts, const std::vector<SourceField>& fields)
        : session_(std::move(session)), parts_(std::move(parts)) {
        for (const SourceField& field : fields) names_.push_back(field.name);
    }

    void fill(Batch& batch) override {
        for (std::optional<std::string_view> row; !batch.is_full() && (row = next_row());) {
            decode_copy_row(*row, names_, batch);
        }
    }

    void append(std::string& data, std::size_t most_rows) override {
        for (std::optional<std::string_view> row; most_rows-- > 0 && data.size() < piece_bytes && (row = next_row());) {
            data += *row;
        }
    }

private:
    std::optional<std::string_view> next_row() {
        while (true) {
            if (const auto row = is_in_part_ ? session_->copied_row() : std::nullopt) return row;
            const std::size_t part = parts_->next++;
            is_in_part_ = part < parts_->queries.size();
            if (!is_in_part_) return std::nullopt;
            session_->begin_copy(parts_->queries[part]);
        }
    }

    PostgresSnapshot::Lease session_;
    std::shared_ptr<Parts> parts_;
    std::vector<std::string> names_;
    bool is_in_part_ = false;
};

Sql table_name(std::string_view written) {
    return Sql::join(each(name_parts(written), [](const std::string& part) { return Sql(Identifier{part}); }), ".");
}

// The names in a query that may be tables. One that is not does no harm.
void add_named_tables(std::string_view query, std::vector<Sql>& tables) {
    const std::vector<Token> tokens = tokenize(query);
    bool is_past_from = false;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        const Token& before = tokens[at - 1];
        is_past_from = before.is("from") || (is_past_from && !before.is("select"));
        if (!is_past_from || !tokens[at].is_name() || !(before.is("from") || before.is("join") || before.is(",")))
            continue;
        const bool has_schema = at + 2 < tokens.size() && tokens[at + 1].is(".") && tokens[at + 2].is_name();
        const std::size_t start = tokens[at].offset;
        tables.push_back(table_name(query.substr(start, tokens[has_schema ? at + 2 : at].end() - start)));
    }
}

std::vector<Sql> tables_of(const std::vector<const DatabaseOrigin*>& origins) {
    std::vector<Sql> tables;
    for (const DatabaseOrigin* origin : origins) {
        if (origin->table) tables.push_back(table_name(origin->table->text));
        if (origin->query) add_named_tables(origin->query->text, tables);
    }
    return tables;
}

// Anything more, such as an index scan or a window function, would be slow or wrong in parts.
bool is_plain_scan(SourceSession& session, const Sql& query) {
    const std::vector<Row> plan = session.query(sql("EXPLAIN (FORMAT YAML, COSTS OFF) {query}", {{"query", query}}));
    return std::ranges::all_of(split(plan.at(0)[0].value_or(""), '\n'), [](const std::string& line) {
        const bool names_a_node = line.find("Node Type:") != std::string::npos;
        return !names_a_node || line.ends_with("\"Seq Scan\"") || line.ends_with("\"Gather\"");
    });
}

class PostgresSource final : public SourceDatabase {
public:
    PostgresSource(const PostgresSettings& settings, const SourceOptions& options)
        : for_postgres_(options.for_postgres), snapshot_(settings, tables_of(options.origins)) {}

    [[nodiscard]] SourceClocks clocks() const override { return snapshot_.clocks(); }
    [[nodiscard]] bool serves_many_threads() const override { return true; }
    [[nodiscard]] const RangeFunctions& range_functions() const override { return *dialect_; }

    SourceRelation describe_table(const Located& table) override {
        const auto session = snapshot_.lease();
        SourceRelation relation{table_name(table.text), {}};
        const Sql id = sql("to_regclass({name})", {{"name", Sql::literal(relation.from.text())}});
        const std::vector<Row> size = session->query(sql(R"(
            SELECT CASE WHEN relkind IN ('r', 'm') THEN pg_relation_size(oid) / CAST(current_setting('block_size') AS integer) END
            FROM pg_class WHERE oid = {id})",
                                                         {{"id", id}}));
        if (size.empty()) throw no_such_table(*session, table);
        relation.columns =
            describe_postgres_query(*session, sql("SELECT * FROM {table}", {{"table", relation.from}}), for_postgres_);
        // The key of a table that others inherit from does not hold for their rows.
        for (const Row& row : session->query(sql(R"(
            SELECT attname
            FROM pg_constraint
            JOIN pg_class ON pg_class.oid = conrelid
            JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
            WHERE conrelid = {id} AND contype = 'p'
              AND (relkind = 'p' OR NOT EXISTS (SELECT 1 FROM pg_inherits WHERE inhparent = conrelid))
            ORDER BY array_position(conkey, attnum))",
                                                 {{"id", id}}))) {
            relation.primary_key.push_back(row[0].value_or(""));
        }
        const std::lock_guard lock(mutex_);
        pages_[relation.from.text()] = std::stoll(size[0][0].value_or("0"));
        return relation;
    }

    std::vector<SourceColumn> describe_query(const Sql& query) override {
        return describe_postgres_query(*snapshot_.lease(), query, for_postgres_);
    }

    [[nodiscard]] Sql literal(const std::string& text, const Type& type) const override {
        // DuckDB writes the era after the date, and PostgreSQL at the end.
        const bool is_early = type.is_time() && text.find(" (BC)") != std::string::npos;
        const Sql value = Sql::literal(is_early ? replace_all(text, " (BC)", "") + " BC" : text);
        if (type.kind == Type::Kind::Integer) return dialect_->widen(value);
        if (type.kind == Type::Kind::Decimal) return dialect_->cast(value, Type::decimal(0, 0));
        return type.is_time() ? dialect_->cast(value, {type.kind}) : value;
    }

    [[nodiscard]] Sql ordered(const Sql& value, const Type& type) const override {
        return type.kind == Type::Kind::Text ? dialect_->as_key(dialect_->cast(value, Type::text())) : value;
    }

    [[nodiscard]] Form form_for(const SourceColumn& column, const Type& wanted) const override {
        return for_postgres_ ? Form{} : postgres_form(column, wanted);
    }

    std::vector<std::unique_ptr<RowStream>> read(const SourceQuery& query) override {
        return open_streams<RowStream>(query, value_to_decode);
    }

    std::vector<std::unique_ptr<CopyStream>> read_as_copy(const SourceQuery& query) override {
        return open_streams<CopyStream>(query, value_to_pass);
    }

private:
    static SourceMistake no_such_table(SourceSession& session, const Located& table) {
        const bool has_schema = name_parts(table.text).size() > 1;
        std::vector<std::string> names;
        for (const Row& row : session.query(sql(R"(
            SELECT CAST(oid AS regclass), format('%s.%I', CAST(relnamespace AS regnamespace), relname)
            FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND oid >= 16384)"))) {
            names.push_back(row[has_schema ? 1 : 0].value_or(""));
        }
        return {table.span, fmt::format("the source has no table {}", in_quotes(table)),
                did_you_mean(table.text, names)};
    }

    // The last range has no end, so the size need not be exact.
    std::vector<Sql> split_by_pages(SourceSession& session, const Sql& whole, const Sql& from) {
        constexpr int first_with_range_scans = 140000;
        constexpr std::int64_t part_pages = 2048;
        std::unique_lock lock(mutex_);
        const std::int64_t pages = pages_[from.text()];
        lock.unlock();
        if (pages <= part_pages || session.server_version() < first_with_range_scans ||
            !is_plain_scan(session, whole)) {
            return {whole};
        }
        const auto start_of = [](std::int64_t page) { return Sql::literal(fmt::format("({},0)", page)); };
        std::vector<Sql> parts;
        for (std::int64_t page = 0; page < pages; page += part_pages) {
            const Sql end = sql("ctid < {next}", {{"next", start_of(page + part_pages)}});
            parts.push_back(sql("{whole} AND ctid >= {start} AND {end}",
                                {{"whole", whole},
                                 {"start", start_of(page)},
                                 {"end", page + part_pages < pages ? end : boolean(true)}}));
        }
        return parts;
    }

    template <typename Stream>
    std::vector<std::unique_ptr<Stream>> open_streams(SourceQuery query, Sql (*sent_as)(const SourceField&)) {
        for (SourceField& field : query.fields) field.value = sent_as(field);
        query.condition = row_of({query.condition});
        auto session = snapshot_.lease();
        const auto parts = std::make_shared<Parts>();
        parts->queries = split_by_pages(*session, select_statement(query), query.from);
        std::vector<std::unique_ptr<Stream>> streams;
        while (session) {
            streams.push_back(std::make_unique<PartStream>(std::move(session), parts, query.fields));
            session = streams.size() < parts->queries.size() ? snapshot_.try_lease() : nullptr;
        }
        return streams;
    }

    bool for_postgres_;
    std::unique_ptr<Dialect> dialect_ = postgres_dialect({});
    PostgresSnapshot snapshot_;
    std::mutex mutex_;
    std::map<std::string, std::int64_t> pages_;  // Of each plain table that has been described.
};

}  // namespace

std::unique_ptr<SourceDatabase> open_postgres_source(const PostgresSettings& settings, const SourceOptions& options) {
    return std::make_unique<PostgresSource>(settings, options);
}

}  // namespace tidemark
