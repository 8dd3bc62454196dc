#include "run/ledger_store.h"

#include <fmt/core.h>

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

}  // namespace

LedgerState read_ledger(Connection& connection, const LedgerTables& tables, const Inventory& inventory) {
    LedgerState state;
    if (!inventory.kind_of(tables.format)) {
        refuse_foreign_tables(tables, inventory);
        return state;
    }
    if (known_format(connection, tables) < ledger_format)
        throw Failure("the warehouse's ledger is from an earlier release; `tidemark deploy` brings it up to date");
    const auto read = [&](Sql::Fixed query, const TableName& table) {
        return connection.query(sql(query, {{"table", table}})).rows;
    };

    for (const Row& row : read("SELECT node, version, changes_since, definition, inputs FROM {table}", tables.nodes)) {
        state.nodes[*row[0]] = {true,
                                {std::stoll(*row[1]), std::stoll(*row[2])},
                                row[3].value_or(""),
                                input_versions_from(row[4].value_or(""))};
    }
    for (const Row& row :
         read("SELECT node, schema_name, object_name, kind, keeping, definition FROM {table}", tables.objects)) {
        const TableName name{{*row[1]}, {*row[2]}};
        state.nodes[*row[0]].objects.push_back(
            {name, kind_named(*row[3]), row[4] == "durable" ? Keeping::Durable : Keeping::Disposable, *row[5]});
        state.owners[name] = *row[0];
    }
    for (const Row& row :
         read("SELECT node, schema_name, table_name, source, rules, key_definition, field, CAST(fed_until AS VARCHAR) "
              "FROM {table} ORDER BY position",
              tables.tracks)) {
        state.nodes[*row[0]].tracks.push_back({{{*row[1]}, {*row[2]}}, *row[3], *row[4], *row[5], *row[6], row[7]});
    }
    for (const Row& row : read("SELECT node, source, definition, mark FROM {table} ORDER BY source", tables.marks)) {
        state.nodes[*row[0]].marks.push_back({*row[1], row[2].value_or(""), row[3]});
    }
    for (const Row& row : read("SELECT node, path, stamp FROM {table}", tables.files))
        state.nodes[*row[0]].files.push_back({*row[1], *row[2]});
    for (const Row& row : read("SELECT DISTINCT node, key_expression FROM {table}", tables.suppressions))
        state.nodes[*row[0]].suppressed.insert(*row[1]);
    return state;
}

NodeState read_node_state(Connection& connection, const LedgerTables& tables, const std::string& node) {
    const Sql query = sql("SELECT version, changes_since FROM {nodes} WHERE node = {node}",
                          {{"nodes", tables.nodes}, {"node", Sql::literal(node)}});
    const Row row = connection.query(query).rows.at(0);
    return {std::stoll(*row[0]), std::stoll(*row[1])};
}

void execute_together(Connection& connection, const std::vector<Sql>& statements) {
    connection.execute(sql("BEGIN"));
    for (const Sql& statement : statements) connection.execute(statement);
    connection.execute(sql("COMMIT"));
}

bool migrate_ledger(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                    const Inventory& inventory, std::chrono::milliseconds patience) {
    if (!inventory.kind_of(tables.format) || known_format(connection, tables) == ledger_format) return false;
    connection.lock(schemas_lock, patience);
    // Read again, since another run may have done it meanwhile.
    execute_together(connection, migration_statements(tables, dialect, known_format(connection, tables)));
    connection.unlock(schemas_lock);
    return true;
}

void prepare_warehouse(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                       const Inventory& inventory, const std::vector<Identifier>& schemas,
                       std::chrono::milliseconds patience) {
    std::vector<Sql> statements;
    for (const Identifier& schema : schemas) {
        if (!inventory.has_schema(schema)) statements.push_back(create_schema(schema));
    }
    if (!inventory.kind_of(tables.format)) {
        for (Sql& statement : create_ledger(tables, dialect)) statements.push_back(std::move(statement));
    }
    if (statements.empty()) return;

    connection.lock(schemas_lock, patience);
    execute_together(connection, statements);
    connection.unlock(schemas_lock);
}

}  // namespace tidemark
