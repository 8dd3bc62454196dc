#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/connection.h"
#include "plan/draft/draft.h"

namespace tidemark {

// The ledger's rows that every load changes: its node, its marks and its batches. On an engine without transactions
// they follow the loads in one statement for each table, and not for each node. Until then each node's rows are a
// query of literals. Safe to share.
class HeldLedger {
public:
    HeldLedger(const Dialect& dialect, const LedgerTables& tables, const LedgerState& state);

    // Makes the draft read and change the node's held rows.
    void lend(Draft& draft, const std::string& node) const;
    void take_back(const Draft& draft, const Facts& facts, const std::string& node);
    // A relation of those nodes' rows.
    [[nodiscard]] Sql rows_of(const TableName& table, const std::vector<std::string>& nodes) const;

    // Notes that the node's change log has none of its changes so far.
    void restart_log(const std::string& node);

    void write(Connection& connection);
    // So that a long run that is killed leaves little to do again.
    void write_if_due(Connection& connection);

private:
    using ByNode = std::map<std::string, Sql>;

    void write_changed(Connection& connection, const TableName& table);
    void write(Connection& connection, const TableName& table, const std::vector<std::string>& nodes) const;

    const Dialect* dialect_;
    LedgerTables tables_;
    mutable std::mutex mutex_;
    std::map<TableName, ByNode> rows_;  // Each is a relation. Of `batch_history`, only this run's rows.
    std::map<TableName, std::set<std::string>> changed_;
    std::chrono::steady_clock::time_point written_at_ = std::chrono::steady_clock::now();
};

}  // namespace tidemark
