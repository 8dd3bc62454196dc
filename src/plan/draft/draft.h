#pragma once

#include <functional>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/draft/table_draft.h"
#include "plan/ledger.h"

namespace tidemark {

using PlannedTables = std::map<TableName, PlannedTable>;

// Stands in for a transaction on an engine that has none. Writes are only noted, and later SQL reads each table as
// they would leave it. So a load is checked whole before anything changes, and then each table changes in one
// statement.
class Draft {
public:
    struct Statement {
        Sql text;
        const TableDraft* table = nullptr;  // The one that it changes, if it is one of the drafted.
        bool is_copy = false;               // It only fills a scratch table.
    };

    // `scratch_prefix` starts the names of any scratch tables that committing needs.
    Draft(const Dialect& dialect, PlannedTables tables, const LedgerTables& ledger, std::string scratch_prefix);

    // Reads `rows` in place of the table, whose writes are then the caller's to carry out. Empty for no rows.
    void hold(const TableName& table, const Sql& rows);
    [[nodiscard]] bool is_held(const TableName& table) const { return held_.contains(table); }

    // `text`, reading each table as the writes so far leave it.
    [[nodiscard]] Sql seen(Sql text) const;
    [[nodiscard]] Write seen(Write write) const;
    // A statement that is no write of rows. These come first, in their order.
    void defer(const Sql& statement) { deferred_.push_back(statement); }
    // The table's draft, moved behind the others of its turn.
    TableDraft& to_write(const TableName& table);
    [[nodiscard]] const std::list<TableDraft>& tables() const { return drafts_; }

    // The table's writes, which are then the caller's to carry out.
    std::optional<TableDraft> take_out(const TableName& table);
    void drop_writes_if(const std::function<bool(const Write&)>& is_idle);
    // All that carries out the writes, in order, with the facts filled in.
    [[nodiscard]] std::vector<Statement> statements(const Facts& facts) const;

private:
    std::list<TableDraft>::iterator find(const TableName& table);

    const Dialect* dialect_;
    PlannedTables planned_;
    std::string scratch_prefix_;
    std::set<TableName> held_;
    std::vector<Sql> deferred_;
    std::list<TableDraft> drafts_;
};

}  // namespace tidemark
