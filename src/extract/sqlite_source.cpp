#include "extract/sqlite_source.h"

#include <openssl/evp.h>

#include <array>
#include <map>
#include <span>

#include "extract/sqlite_rows.h"
#include "extract/sqlite_values.h"
#include "extract/written_name.h"

namespace tidemark {
namespace {

// What is no time counts as the latest, so that a window reads its row and the load reports it.
void microseconds_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
    if (sqlite3_value_type(*arguments) == SQLITE_NULL) return sqlite3_result_null(context);
    sqlite3_result_int64(context, time_of(*arguments).value_or(Timestamp::max()).time_since_epoch().count());
}

void md5_number_function(sqlite3_context* context, int count, sqlite3_value** arguments) {
    std::string text;
    for (sqlite3_value* argument : std::span(arguments, count)) text.append(bytes_of(argument)).push_back('|');
    static const EVP_MD* const md5 = EVP_MD_fetch(nullptr, "MD5", nullptr);
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    if (EVP_Digest(text.data(), text.size() - 1, digest.data(), nullptr, md5, nullptr) != 1)
        return sqlite3_result_error(context, "this system's OpenSSL has no MD5", -1);
    std::uint64_t number = 0;
    for (const unsigned char byte : std::span(digest).first(sizeof number)) number = number << 8 | byte;
    sqlite3_result_int64(context, static_cast<std::int64_t>(number >> 4));
}

class SqliteRangeFunctions final : public RangeFunctions {
public:
    explicit SqliteRangeFunctions(sqlite3* handle) {
        constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
        sqlite3_create_function(handle, "_tm_microseconds", 1, flags, nullptr, microseconds_function, nullptr, nullptr);
        sqlite3_create_function(handle, "_tm_md5_number", -1, flags, nullptr, md5_number_function, nullptr, nullptr);
    }

    [[nodiscard]] Sql microseconds(const Sql& time, const Type& /*type*/) const override {
        return sql("_tm_microseconds({time})", {{"time", time}});
    }
    [[nodiscard]] Sql md5_number(const std::vector<Sql>& values) const override {
        return sql("_tm_md5_number({values})", {{"values", commas(values)}});
    }
    [[nodiscard]] Sql divide(const Sql& number, const Sql& divisor) const override {
        return Sql::join({number, divisor}, " / ");
    }
    [[nodiscard]] Sql widen(const Sql& number) const override {
        return sql("CAST({number} AS INTEGER)", {{"number", number}});
    }
    // SQLite never flattens a subquery that has an OFFSET.
    [[nodiscard]] Sql fence() const override { return sql("LIMIT -1 OFFSET 0"); }
};

class SqliteSource final : public SourceDatabase {
public:
    SqliteSource(const SqliteSettings& settings, const SourceOptions& options)
        : file_(settings.file), functions_(file_.handle()), for_postgres_(options.for_postgres) {
        clocks_.safe_clock = clocks_.local_safe_clock = std::chrono::floor<std::chrono::seconds>(clock_now());
        clocks_.doubt = "SQLite does not show open transactions";
        // Writers take turns, so none can commit a lower number after a higher one.
        clocks_.quiet = true;
        file_.texts(sql("BEGIN"));
        // The snapshot is taken at the first read.
        table_names_ = file_.texts(sql("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY 1"));
        clocks_.clock = clock_now();
    }

    [[nodiscard]] SourceClocks clocks() const override { return clocks_; }

    SourceRelation describe_table(const Located& name) override {
        const WrittenTable table = written_table(name);
        const Sql columns = sql("pragma_table_info({name})", {{"name", Sql::literal(table.name)}});
        if (file_.texts(sql("SELECT name FROM {columns}", {{"columns", columns}})).empty())
            throw missing_table(name, table_names_);
        const Sql from = table.quoted();
        std::vector<std::string>& key = keys_[from.text()];
        key = file_.texts(sql("SELECT name FROM {columns} WHERE pk > 0 ORDER BY pk", {{"columns", columns}}));
        return {from, describe_query(sql("SELECT * FROM {from}", {{"from", from}})), key};
    }

    std::vector<SourceColumn> describe_query(const Sql& query) override {
        const SqliteStatement statement = file_.prepare(query);
        std::vector<SourceColumn> columns;
        for (int index = 0; index < sqlite3_column_count(statement.get()); ++index) {
            const char* const declared = sqlite3_column_decltype(statement.get(), index);
            columns.push_back({sqlite3_column_name(statement.get(), index),
                               warehouse_type_of(declared == nullptr ? "" : declared, for_postgres_)});
        }
        return columns;
    }

    [[nodiscard]] const RangeFunctions& range_functions() const override { return functions_; }
    [[nodiscard]] Sql quoted(const std::string& name) const override { return in_backticks(name); }

    // The cast makes SQLite compare as numbers, even with a column of text.
    [[nodiscard]] Sql literal(const std::string& text, const Type& type) const override {
        if (!type.is_time()) return functions_.widen(Sql::literal(text));
        // A bound that cannot be read lies before the year 0, where only a lookback can reach.
        return Sql::number(parse_timestamp(text).value_or(Timestamp::min()).time_since_epoch().count());
    }

    [[nodiscard]] Sql ordered(const Sql& value, const Type& type) const override {
        return type.is_time() ? functions_.microseconds(value, type) : value;
    }

    // Values go straight to the wanted type, since the declared one promises nothing.
    [[nodiscard]] Form form_for(const SourceColumn& /*column*/, const Type& wanted) const override {
        const Form form = form_of(wanted);
        const bool is_left_to_warehouse =
            form.kind == Form::Kind::Interval || form.kind == Form::Kind::Uuid || form.dimensions > 0;
        return is_left_to_warehouse ? Form{} : form;
    }

    std::vector<std::unique_ptr<RowStream>> read(const SourceQuery& query) override {
        std::vector<std::unique_ptr<RowStream>> streams;
        streams.push_back(
            stream_sqlite_rows(file_.prepare(select_statement(query)), query.fields, keys_[query.from.text()]));
        return streams;
    }

private:
    SqliteFile file_;
    SqliteRangeFunctions functions_;
    bool for_postgres_;
    SourceClocks clocks_;
    std::vector<std::string> table_names_;
    std::map<std::string, std::vector<std::string>> keys_;  // By the table's quoted name.
};

}  // namespace

std::unique_ptr<SourceDatabase> open_sqlite_source(const SqliteSettings& settings, const SourceOptions& options) {
    return std::make_unique<SqliteSource>(settings, options);
}

}  // namespace tidemark
