#include "run/held_ledger.h"

#include "plan/columns.h"
#include "plan/reading/source.h"
#include "plan/step_builder.h"

namespace tidemark {

HeldLedger::HeldLedger(const Dialect& dialect, const LedgerTables& tables, const LedgerState& state)
    : dialect_(&dialect), tables_(tables) {
    for (const TableName& table : {tables.nodes, tables.marks, tables.batch_history}) rows_[table] = {};
    for (const auto& [table, rows] : state.rows) {
        const Columns& columns = ledger_columns(table);
        std::map<std::string, std::vector<Sql>> queries;
        for (const Row& row : rows) {
            std::vector<Sql> items;
            for (const Column& column : columns) {
                items.push_back(aliased(dialect.typed_literal(row[items.size()], column.type), column.name));
            }
            queries[*row.front()].push_back(sql("SELECT {items}", {{"items", commas(items)}}));
        }
        for (const auto& [node, parts] : queries) rows_[table][node] = subquery(union_all(parts));
    }
}

void HeldLedger::lend(Draft& draft, const std::string& node) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [table, rows] : rows_) draft.hold(table, rows.contains(node) ? rows.at(node) : Sql());
}

void HeldLedger::take_back(const Draft& draft, const Facts& facts, const std::string& node) {
    const std::lock_guard lock(mutex_);
    for (const TableDraft& table : draft.tables()) {
        if (!draft.is_held(table.name()) || table.writes().empty()) continue;
        rows_[table.name()][node] = facts.fill(table.rows());
        changed_[table.name()].insert(node);
    }
}

Sql HeldLedger::rows_of(const TableName& table, const std::vector<std::string>& nodes) const {
    const std::lock_guard lock(mutex_);
    const ByNode& rows = rows_.at(table);
    const Sql found = union_all(
        each(nodes, [&](const std::string& node) { return rows.contains(node) ? select_all(rows.at(node)) : Sql(); }));
    return found.empty() ? stand_in(*dialect_, ledger_columns(table)) : subquery(found);
}

void HeldLedger::restart_log(const std::string& node) {
    const std::lock_guard lock(mutex_);
    Sql& row = rows_.at(tables_.nodes).at(node);
    TableDraft draft(*dialect_, tables_.nodes, {ledger_columns(tables_.nodes)}, row);
    draft.add({tables_.nodes, write::Update{{{{"changes_since"}, sql("version")}}, boolean(true)}, {}});
    row = draft.rows();
    changed_[tables_.nodes].insert(node);
}

// The two small tables are written whole, which keeps each of them one file.
void HeldLedger::write(Connection& connection, const TableName& table, const std::vector<std::string>& nodes) const {
    const Sql rows =
        union_all(each(nodes, [&](const std::string& node) { return select_all(rows_.at(table).at(node)); }));
    if (table == tables_.batch_history) {
        connection.execute(insert_into(table, ledger_columns(table), rows));
        return;
    }
    const Sql others = sql("SELECT * FROM {table} WHERE node NOT IN ({nodes})",
                           {{"table", table}, {"nodes", commas(each(nodes, Sql::literal))}});
    connection.execute(replace_table(*dialect_, table, {}, union_all({others, rows})));
}

void HeldLedger::write_changed(Connection& connection, const TableName& table) {
    constexpr std::size_t longest_statement = 500'000;  // Trino takes a million characters.
    std::set<std::string>& changed = changed_[table];
    while (!changed.empty()) {
        std::vector<std::string> some;
        std::size_t length = 0;
        for (auto node = changed.begin(); node != changed.end() && length < longest_statement; ++node) {
            some.push_back(*node);
            length += rows_.at(table).at(*node).text().size();
        }
        connection.confirm_locks();
        write(connection, table, some);
        for (const std::string& node : some) changed.erase(node);
    }
}

// A mark records versions, so it follows them.
void HeldLedger::write(Connection& connection) {
    const std::lock_guard lock(mutex_);
    for (const TableName& table : {tables_.nodes, tables_.marks, tables_.batch_history})
        write_changed(connection, table);
}

// The batches wait for the end, since those of a node that is loading are not complete.
void HeldLedger::write_if_due(Connection& connection) {
    const std::lock_guard lock(mutex_);
    if (std::chrono::steady_clock::now() - written_at_ < std::chrono::minutes(1)) return;
    for (const TableName& table : {tables_.nodes, tables_.marks}) write_changed(connection, table);
    written_at_ = std::chrono::steady_clock::now();
}

}  // namespace tidemark
