#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/connection.h"
#include "plan/draft/draft.h"
#include "run/held_ledger.h"

namespace tidemark {

// New rows of change logs that are still only in scratch tables. The dependants in the same run read them there, so
// that a log is written only for one that is left behind. Safe to share.
class HeldLogs {
public:
    void hold(const std::string& node, const TableDraft& log, const Facts& facts);
    // Makes the draft read those nodes' logs with their held rows.
    void lend(Draft& draft, const std::vector<std::string>& nodes) const;

    // Writes the logs of the `awaited` nodes, and has the ledger say that the others' begin anew.
    void write(Connection& connection, const std::set<std::string>& awaited, HeldLedger& ledger) const;

private:
    struct Log {
        TableName table;
        Sql rows;
        Sql writing;
        Sql emptying;  // Empty unless the table has rows that nothing needs.
    };

    mutable std::mutex mutex_;
    std::map<std::string, Log> logs_;
};

}  // namespace tidemark
