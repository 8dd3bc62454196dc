#include "extract/mysql_source.h"

#include <mariadb/mysqld_error.h>

#include "extract/mysql_rows.h"
#include "extract/mysql_snapshot.h"
#include "extract/mysql_types.h"
#include "extract/written_name.h"

namespace tidemark {
namespace {

class MySqlRangeFunctions final : public RangeFunctions {
public:
    // The session is in UTC. A zero date gives NULL, as it does in the warehouse.
    [[nodiscard]] Sql microseconds(const Sql& time, const Type& /*type*/) const override {
        return sql("TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', {time})", {{"time", time}});
    }

    [[nodiscard]] Sql md5_number(const std::vector<Sql>& values) const override {
        const auto in_utf8 = [](const Sql& value) { return sql("CONVERT({value} USING utf8mb4)", {{"value", value}}); };
        return widen(
            sql("CONV(LEFT(MD5(CONCAT_WS('|', {texts})), 15), 16, 10)", {{"texts", commas(each(values, in_utf8))}}));
    }

    [[nodiscard]] Sql divide(const Sql& number, const Sql& divisor) const override {
        return Sql::join({number, divisor}, " DIV ");
    }

    [[nodiscard]] Sql widen(const Sql& number) const override {
        return sql("CAST({number} AS SIGNED)", {{"number", number}});
    }
};

class MySqlSource final : public SourceDatabase {
public:
    MySqlSource(const MySqlSettings& settings, const SourceOptions& options)
        : session_(settings),
          clocks_(begin_mysql_snapshot(session_, options.origins)),
          for_postgres_(options.for_postgres) {}

    [[nodiscard]] SourceClocks clocks() const override { return clocks_; }

    SourceRelation describe_table(const Located& name) override {
        const Sql table = written_table(name).quoted();
        // By name, since `*` leaves out invisible columns.
        const Sql select = sql("SELECT {columns} FROM {table}",
                               {{"columns", commas(each(column_names_of(name), in_backticks))}, {"table", table}});
        constexpr std::size_t column_name = 4;
        return {table, describe_query(select),
                texts(sql("SHOW KEYS FROM {table} WHERE Key_name = 'PRIMARY'", {{"table", table}}), column_name)};
    }

    std::vector<SourceColumn> describe_query(const Sql& query) override {
        const MySqlStatement statement = session_.prepare(query);
        const MySqlResult description(mysql_stmt_result_metadata(statement.get()), mysql_free_result);
        if (!description) throw Failure("MySQL: the statement gives no rows");
        std::vector<SourceColumn> columns;
        while (const MYSQL_FIELD* field = mysql_fetch_field(description.get()))
            columns.push_back({field->name, warehouse_type_of(*field, for_postgres_)});
        return columns;
    }

    [[nodiscard]] const RangeFunctions& range_functions() const override { return functions_; }
    [[nodiscard]] Sql quoted(const std::string& name) const override { return in_backticks(name); }

    [[nodiscard]] Sql literal(const std::string& text, const Type& type) const override {
        // As a string, a number would be compared as a double.
        if (!type.is_time()) return sql("CAST({text} AS DECIMAL(65))", {{"text", session_.literal(text)}});
        const std::optional<Timestamp> time = parse_timestamp(text);
        return session_.literal(time ? format_timestamp(*time) : text);
    }

    [[nodiscard]] Form form_for(const SourceColumn& column, const Type& wanted) const override {
        const bool is_text = wanted.kind == Type::Kind::Text || column.type.kind == Type::Kind::Uuid;
        if (column.type.kind == Type::Kind::Text && wanted.kind == Type::Kind::Bytes) return form_of(wanted);
        return form_of(is_text ? Type::text() : column.type);
    }

    std::vector<std::unique_ptr<RowStream>> read(const SourceQuery& query) override {
        std::vector<std::unique_ptr<RowStream>> streams;
        streams.push_back(stream_mysql_rows(session_.prepare(select_statement(query)), query.fields));
        return streams;
    }

private:
    std::vector<std::string> texts(const Sql& statement, std::size_t column = 0) {
        std::vector<std::string> values;
        for (MySqlSession::Row& row : session_.run(statement)) values.push_back(std::move(row[column]));
        return values;
    }

    std::vector<std::string> column_names_of(const Located& name) {
        const WrittenTable table = written_table(name);
        try {
            return texts(sql("SHOW COLUMNS FROM {table}", {{"table", table.quoted()}}));
        } catch (const MySqlError& error) {
            if (error.code() != ER_NO_SUCH_TABLE && error.code() != ER_NO_DB_ERROR) throw;
        }
        throw missing_table(
            name, texts(sql("SELECT table_name FROM information_schema.TABLES WHERE table_schema = {schema} ORDER BY 1",
                            {{"schema", schema_value(session_, table.schema)}})));
    }

    MySqlSession session_;
    SourceClocks clocks_;
    bool for_postgres_;
    MySqlRangeFunctions functions_;
};

}  // namespace

std::unique_ptr<SourceDatabase> open_mysql_source(const MySqlSettings& settings, const SourceOptions& options) {
    return std::make_unique<MySqlSource>(settings, options);
}

}  // namespace tidemark
