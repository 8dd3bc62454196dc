#include "run/ledger_store.h"

#include <fmt/core.h>

#include <algorithm>

#include "plan/ledger_format.h"

namespace tidemark {
namespace {

void refuse_foreign_tables(const LedgerTables& tables, const Inventory& inventory) {
    for (const TableName& table : tables.all()) {
        if (!inventory.kind_of(table)) continue;
        throw Failure(
            fmt::format("name clash: {} already exists, and Tidemark did not create it; set another metadata_schema "
                        "on the connection",
                        display(table)));
    }
}

// IF NOT EXISTS does not cover two runs that create the same thing at once.
const std::vector<std::string> schemas_lock{"the warehouse's schemas"};

std::int64_t known_format(Connection& connection, const LedgerTables& tables) {
    const Value format =
        connection.query(sql("SELECT max(format) FROM {table}", {{"table", tables.format}})).rows.at(0).at(0);
    if (format && std::stoll(*format) >= 1 && std::stoll(*format) <= ledger_format) return std::stoll(*format);
    throw Failure(
        fmt::format("the warehouse's ledger has format {}, and this release knows formats up to {}; use a newer "
                    "release of Tidemark",
                    format.value_or("NULL"), ledger_format));
}

// All the tables in one statement, each row as the texts of its columns.
std::map<TableName, std::vector<Row>> read_rows(Connection& connection, const Dialect& dialect,
                                                const std::vector<TableName>& tables) {
    std::size_t widest = 0;
    for (const TableName& table : tables) widest = std::max(widest, ledger_columns(table).size());
    std::vector<Sql> queries;
    for (const TableName& table : tables) {
        std::vector<Sql> texts = each(ledger_columns(table), [&](const Column& column) {
            return column.name.name == "key_hash" ? dialect.null(Type::text())
                                                  : dialect.cast(column.name, Type::text());
        });
        texts.resize(widest, dialect.null(Type::text()));
        queries.push_back(
            sql("SELECT DISTINCT {texts}, {place} FROM {table}",
                {{"texts", commas(texts)}, {"place", Sql::number(std::ssize(queries))}, {"table", table}}));
    }
    std::map<TableName, std::vector<Row>> rows;
    if (tables.empty()) return rows;
    for (Row& row : connection.query(union_all(queries)).rows) {
        const TableName& table = tables.at(std::stoul(*row.back()));
        row.resize(ledger_columns(table).size());
        rows[table].push_back(std::move(row));
    }
    return rows;
}

std::optional<Timestamp> time_of(const Value& text) {
    return text ? parse_timestamp(*text) : std::nullopt;
}

}  // namespace

LedgerState read_ledger(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                        const Inventory& inventory) {
    LedgerState state;
    if (!inventory.kind_of(tables.format)) {
        refuse_foreign_tables(tables, inventory);
        return state;
    }
    if (known_format(connection, tables) < ledger_format) throw OutdatedLedger();

    std::vector<TableName> wanted{tables.nodes, tables.objects, tables.tracks,
                                  tables.marks, tables.files,   tables.suppressions};
    // Without a transaction, a first run may have died before it had made them all.
    if (!dialect.traits().has_transactions)
        std::erase_if(wanted, [&](const TableName& table) { return !inventory.kind_of(table); });
    auto rows = read_rows(connection, dialect, wanted);

    for (const Row& row : rows[tables.nodes]) {
        state.nodes[*row[0]] = {true,
                                {std::stoll(*row[1]), std::stoll(*row[2])},
                                row[3].value_or(""),
                                input_versions_from(row[4].value_or("")),
                                time_of(row[5])};
    }
    for (const Row& row : rows[tables.objects]) {
        const TableName name{{*row[1]}, {*row[2]}};
        state.nodes[*row[0]].objects.push_back(
            {name, kind_named(*row[3]), row[4] == "durable" ? Keeping::Durable : Keeping::Disposable, *row[5]});
        state.owners[name] = *row[0];
    }
    std::vector<Row>& tracks = rows[tables.tracks];
    std::sort(tracks.begin(), tracks.end(),
              [](const Row& left, const Row& right) { return std::stoll(*left[1]) < std::stoll(*right[1]); });
    for (const Row& row : tracks)
        state.nodes[*row[0]].tracks.push_back({{{*row[2]}, {*row[3]}}, *row[4], *row[5], *row[6], *row[7], row[8]});
    std::sort(rows[tables.marks].begin(), rows[tables.marks].end());
    for (const Row& row : rows[tables.marks])
        state.nodes[*row[0]].marks.push_back({*row[1], row[2].value_or(""), row[5], time_of(row[9]), row});
    for (const Row& row : rows[tables.files]) state.nodes[*row[0]].files.push_back({*row[1], *row[2]});
    for (const Row& row : rows[tables.suppressions]) state.nodes[*row[0]].suppressed.insert(*row[1]);
    for (const TableName& table : {tables.nodes, tables.marks}) state.rows[table] = std::move(rows[table]);
    return state;
}

NodeState read_node_state(Connection& connection, const Sql& nodes, const std::string& node) {
    const Sql query = sql("SELECT version, changes_since FROM {nodes} AS n WHERE node = {node}",
                          {{"nodes", nodes}, {"node", Sql::literal(node)}});
    const Row row = connection.query(query).rows.at(0);
    return {std::stoll(*row[0]), std::stoll(*row[1])};
}

std::vector<std::int64_t> execute_together(Connection& connection, const Dialect& dialect,
                                           const std::vector<Sql>& statements) {
    std::vector<std::int64_t> written;
    written.reserve(statements.size());
    if (dialect.traits().has_transactions) connection.execute(sql("BEGIN"));
    for (const Sql& statement : statements) written.push_back(connection.execute(statement));
    if (dialect.traits().has_transactions) connection.execute(sql("COMMIT"));
    return written;
}

void migrate_ledger(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                    std::chrono::milliseconds patience) {
    connection.lock(schemas_lock, patience);
    // Read again, since another run may have done it meanwhile.
    execute_together(connection, dialect, migration_statements(tables, dialect, known_format(connection, tables)));
    connection.unlock(schemas_lock);
}

void prepare_warehouse(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                       const Inventory& inventory, const std::vector<Identifier>& schemas,
                       std::chrono::milliseconds patience) {
    std::vector<Sql> statements;
    for (const Identifier& schema : schemas) {
        if (!inventory.has_schema(schema)) statements.push_back(create_schema(schema));
    }
    const std::vector<TableName> all = tables.all();
    if (!std::all_of(all.begin(), all.end(), [&](const TableName& table) { return inventory.kind_of(table); })) {
        for (Sql& statement : create_ledger(tables, dialect)) statements.push_back(std::move(statement));
    }
    if (statements.empty()) return;

    connection.lock(schemas_lock, patience);
    execute_together(connection, dialect, statements);
    connection.unlock(schemas_lock);
}

}  // namespace tidemark
