#pragma once

#include <chrono>
#include <vector>

#include "plan/ledger.h"
#include "run/inventory.h"

namespace tidemark {

// Empty for a warehouse that has no ledger. Throws Failure for one in another format, or if the ledger's names are
// taken by other tables.
LedgerState read_ledger(Connection& connection, const LedgerTables& tables, const Inventory& inventory);

NodeState read_node_state(Connection& connection, const LedgerTables& tables, const std::string& node);

// In one transaction, which a failure leaves for the end of the connection to roll back.
void execute_together(Connection& connection, const std::vector<Sql>& statements);

// Brings a ledger of an earlier format up to date, all or nothing, and says whether there was one.
bool migrate_ledger(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                    const Inventory& inventory, std::chrono::milliseconds patience);

// Creates the ledger and `schemas` where they are missing.
void prepare_warehouse(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                       const Inventory& inventory, const std::vector<Identifier>& schemas,
                       std::chrono::milliseconds patience);

}  // namespace tidemark
