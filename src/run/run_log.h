#pragma once

#include <string>
#include <vector>

#include "run/node_load.h"

// The ledger's `runs` table: how each node fared in each run.
namespace tidemark {

struct RunRecord {
    std::string node;  // Its id.
    Timestamp started_at;
    std::string result;
    RowCounts rows;
    double seconds = 0;
    std::string reason;
};

// One statement for the whole run, so that a node with nothing to do costs no write of its own.
void write_run_log(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                   const std::vector<RunRecord>& records);

// Each node's `most` latest records, oldest first.
std::vector<RunRecord> read_run_log(Connection& connection, const LedgerTables& tables, int most);

}  // namespace tidemark
