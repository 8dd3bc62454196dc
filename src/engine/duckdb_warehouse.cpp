#include "engine/duckdb_warehouse.h"

#include <fmt/core.h>

#include "base/text.h"
#include "engine/duckdb_bulk.h"
#include "engine/duckdb_fingerprint.h"
#include "engine/duckdb_query.h"
#include "engine/patience.h"
#include "engine/row_collector.h"
#include "engine/script.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

class DuckDbConnection final : public Connection {
public:
    explicit DuckDbConnection(duckdb_database database) {
        if (duckdb_connect(database, session_.address()) == DuckDBError) throw Failure("cannot connect to DuckDB");
    }

    std::int64_t execute(const Sql& statement) override {
        DuckDbResult result = run_one(statement);
        keep_order_again();
        if (duckdb_result_statement_type(result.get()) != DUCKDB_STATEMENT_TYPE_CREATE) {
            return static_cast<std::int64_t>(duckdb_rows_changed(result.address()));
        }
        // CREATE TABLE AS changes no rows by DuckDB's count, but gives their number as its result.
        const Rows count = collect(std::move(result));
        return count.rows.empty() ? 0 : std::stoll(count.rows[0][0].value_or("0"));
    }

    std::int64_t execute_fed(const Sql& statement, RowFeed& feed) override {
        // Keeping the order of rows would leave the statement one thread.
        run_one(sql("SET SESSION preserve_insertion_order = false"));
        ignores_order_ = true;
        const std::int64_t rows = feed_duckdb(session(), statement.text(), feed);
        keep_order_again();
        return rows;
    }

    Rows query(const Sql& query) override { return collect(run_one(query)); }

    Columns describe(const Sql& query) override {
        Columns columns;
        for (const Row& row : collect(run_one(query, "DESCRIBE ")).rows) {
            const std::string type = row[1].value_or("");
            // A bare NULL has a type that no table can have. CREATE TABLE AS makes it an INTEGER.
            columns.push_back({{row[0].value_or("")}, parse_type(type == "\"NULL\"" ? "INTEGER" : type)});
        }
        return columns;
    }

    void run_script(const std::string& statements, RowSink& sink) override {
        for_each_statement(statements, [&](const std::string& statement, bool is_last) {
            DuckDbResult result = run_on_duckdb(session(), statement);
            const bool has_rows = duckdb_result_return_type(result.get()) == DUCKDB_RESULT_TYPE_QUERY_RESULT;
            if (is_last && has_rows) send_as_text(session(), result, sink);
        });
    }

    // The lock on the file already keeps every other process out.
    void lock(const std::vector<std::string>& /*names*/, std::chrono::milliseconds /*patience*/) override {}
    void unlock(const std::vector<std::string>& /*names*/) override {}
    void confirm_locks() override {}

    [[nodiscard]] duckdb_connection session() const { return session_.get(); }

private:
    // After a failed feed this has to wait for the ROLLBACK, since a failed transaction takes no other statement.
    void keep_order_again() {
        if (std::exchange(ignores_order_, false)) run_one(sql("RESET SESSION preserve_insertion_order"));
    }

    DuckDbResult run_one(const Sql& statement, std::string_view prefix = "") const {
        const std::string text = statement.text();
        if (text.find(';') != std::string::npos && split_statements(text).size() > 1) {
            throw DatabaseError("expected one statement, but a semicolon starts another");
        }
        return run_on_duckdb(session(), text, prefix);
    }

    Rows collect(DuckDbResult result) const {
        RowCollector collector;
        send_as_text(session(), result, collector);
        return std::move(collector.result);
    }

    DuckDbSession session_;
    bool ignores_order_ = false;
};

// An empty `path` opens a database in memory.
DuckDbDatabase open_database(const std::string& path, const DuckDbSettings& settings, bool read_only) {
    DuckDbHandle<duckdb_config, duckdb_destroy_config> config;
    duckdb_create_config(config.address());
    const auto set = [&](const char* name, const std::string& value) {
        if (duckdb_set_config(config.get(), name, value.c_str()) == DuckDBError) {
            throw Failure(fmt::format("DuckDB does not accept '{}' as its {}", value, name));
        }
    };
    set("autoinstall_known_extensions", "false");
    set("autoload_known_extensions", "false");
    set("temp_directory", settings.file.string() + ".tmp");
    if (read_only) set("access_mode", "read_only");
    if (!settings.memory_limit.empty()) set("memory_limit", settings.memory_limit);
    if (settings.threads > 0) set("threads", std::to_string(settings.threads));

    DuckDbDatabase database;
    char* report = nullptr;
    if (duckdb_open_ext(path.c_str(), database.address(), config.get(), &report) == DuckDBError) {
        const std::unique_ptr<char, void (*)(void*)> owned(report, duckdb_free);
        throw DatabaseError(report == nullptr ? "DuckDB gave no reason" : report);
    }
    return database;
}

// DuckDB names the catalog after the file, and finds `dw.orders` ambiguous if both it and a schema are called `dw`.
// Such a file is attached under the name that this gives. Any other is opened directly, and this gives nothing.
std::optional<Identifier> catalog_alias(const ConnectionSettings& settings, const std::filesystem::path& file) {
    const std::string catalog = split(file.filename().string(), '.').front();
    for (const std::string& schema : {settings.target_schema, settings.stage_schema, settings.metadata_schema}) {
        if (same_name(schema, catalog)) return Identifier{catalog + "_duckdb"};
    }
    return std::nullopt;
}

class DuckDbWarehouse final : public Warehouse {
public:
    // `file` is empty for a database in memory.
    DuckDbWarehouse(const ConnectionSettings& settings, const std::filesystem::path& file, bool read_only)
        : alias_(catalog_alias(settings, file)),
          database_(open_database(alias_ ? "" : file.string(), std::get<DuckDbSettings>(settings.database),
                                  read_only && !alias_)) {
        DuckDbConnection setup(database_.get());
        register_fingerprint(setup.session());
        register_result_reader(setup.session());
        register_feed_reader(setup.session());
        if (alias_) {
            setup.execute(
                sql("ATTACH {file} AS {alias} (READ_ONLY {read_only})",
                    {{"file", Sql::literal(file.string())}, {"alias", *alias_}, {"read_only", boolean(read_only)}}));
        }
        setup.execute(sql("SET GLOBAL errors_as_json = true"));
        // Both default to what the machine's zone and locale say.
        setup.execute(sql("SET GLOBAL Calendar = 'gregorian'"));
        setup.execute(sql("SET GLOBAL TimeZone = {zone}", {{"zone", Sql::literal(settings.timezone)}}));
    }

    std::unique_ptr<Connection> connect() override {
        auto connection = std::make_unique<DuckDbConnection>(database_.get());
        if (alias_) connection->execute(sql("USE {alias}", {{"alias", *alias_}}));
        return connection;
    }

private:
    std::optional<Identifier> alias_;
    DuckDbDatabase database_;
};

// DuckDB reports "… Conflicting lock is held in PROGRAM (PID n) by user NAME. See also …".
std::string holder_in(std::string_view report) {
    constexpr std::string_view lead = "Conflicting lock is held in ";
    const std::size_t start = report.find(lead);
    if (start == std::string_view::npos) return "it did not say which";
    report.remove_prefix(start + lead.size());
    return std::string(report.substr(0, report.find(". ", report.find("PID"))));
}

}  // namespace

std::unique_ptr<Warehouse> open_duckdb(const ConnectionSettings& settings, const OpenOptions& options) {
    const std::filesystem::path& file = std::get<DuckDbSettings>(settings.database).file;
    if (options.read_only && !std::filesystem::exists(file))
        return std::make_unique<DuckDbWarehouse>(settings, "", false);
    // If the folder cannot be made, opening the file says so.
    std::error_code ignored;
    std::filesystem::create_directories(file.parent_path(), ignored);

    const Patience patience(options.patience);
    while (true) {
        try {
            return std::make_unique<DuckDbWarehouse>(settings, file, options.read_only);
        } catch (const DatabaseError& error) {
            const std::string_view report = error.what();
            if (report.find("Could not set lock on file") == std::string_view::npos) {
                throw Failure(fmt::format("cannot open {}: {}", file.string(), report));
            }
            if (patience.wait()) continue;
            throw Failure(
                fmt::format("the DuckDB file {} is held by another process: {}. Close that, or wait for it to end",
                            file.string(), holder_in(report)));
        }
    }
}

}  // namespace tidemark
