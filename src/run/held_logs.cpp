#include "run/held_logs.h"

#include <algorithm>

namespace tidemark {

void HeldLogs::hold(const std::string& node, const TableDraft& log, const Facts& facts) {
    const std::optional<TableCommit> commit = log.commit(facts);
    if (!commit) return;
    const bool is_trimmed = std::any_of(log.writes().begin(), log.writes().end(), [](const Write& write) {
        return std::holds_alternative<write::Delete>(write.change);
    });
    const std::lock_guard lock(mutex_);
    logs_[node] = {log.name(), facts.fill(log.rows()), facts.fill(commit->statement(commit->source)),
                   is_trimmed ? sql("DELETE FROM {log}", {{"log", log.name()}}) : Sql()};
}

void HeldLogs::lend(Draft& draft, const std::vector<std::string>& nodes) const {
    const std::lock_guard lock(mutex_);
    for (const std::string& node : nodes) {
        if (const auto log = logs_.find(node); log != logs_.end()) draft.hold(log->second.table, log->second.rows);
    }
}

void HeldLogs::write(Connection& connection, const std::set<std::string>& awaited, HeldLedger& ledger) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [node, log] : logs_) {
        const Sql& statement = awaited.contains(node) ? log.writing : log.emptying;
        if (!statement.empty()) connection.execute(statement);
        if (!awaited.contains(node)) ledger.restart_log(node);
    }
}

}  // namespace tidemark
