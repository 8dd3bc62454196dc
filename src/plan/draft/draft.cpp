#include "plan/draft/draft.h"

#include <algorithm>

#include "plan/step_builder.h"

namespace tidemark {

Draft::Draft(const Dialect& dialect, PlannedTables tables, const LedgerTables& ledger, std::string scratch_prefix)
    : dialect_(&dialect), planned_(std::move(tables)), scratch_prefix_(std::move(scratch_prefix)) {
    for (const TableName& table : ledger.all()) planned_[table] = {ledger_columns(table), {}, Turn::Ledger};
}

void Draft::hold(const TableName& table, const Sql& rows) {
    held_.insert(table);
    drafts_.emplace_back(*dialect_, table, planned_[table], rows);
}

// A table's rows may name other tables as they were, so each name is first put out of reach of the next replacement.
Sql Draft::seen(Sql text) const {
    std::vector<const TableDraft*> named;
    for (const TableDraft& table : drafts_) {
        if (!text.names(table.name())) continue;
        named.push_back(&table);
        text = text.with_table_as(table.name(), Sql::slot(-static_cast<int>(named.size())));
    }
    if (named.empty()) return text;
    return text.filled(
        [&](int slot) { return slot < 0 ? named[static_cast<std::size_t>(-slot - 1)]->rows() : Sql::slot(slot); });
}

// A view is to read the tables themselves, and a table's new shape is made of its old one.
Write Draft::seen(Write write) const {
    if (std::holds_alternative<write::View>(write.change) || std::holds_alternative<write::Reshape>(write.change))
        return write;
    for (Sql* part : parts_of(write.change)) *part = seen(*part);
    return write;
}

std::list<TableDraft>::iterator Draft::find(const TableName& table) {
    return std::find_if(drafts_.begin(), drafts_.end(), [&](const TableDraft& draft) { return draft.name() == table; });
}

TableDraft& Draft::to_write(const TableName& table) {
    const auto found = find(table);
    if (found == drafts_.end()) return drafts_.emplace_back(*dialect_, table, planned_.at(table), table);
    drafts_.splice(drafts_.end(), drafts_, found);
    return drafts_.back();
}

std::optional<TableDraft> Draft::take_out(const TableName& table) {
    const auto found = find(table);
    if (found == drafts_.end()) return {};
    TableDraft taken = std::move(*found);
    drafts_.erase(found);
    return taken;
}

void Draft::drop_writes_if(const std::function<bool(const Write&)>& is_idle) {
    for (TableDraft& table : drafts_) table.drop_if(is_idle);
}

std::vector<Draft::Statement> Draft::statements(const Facts& facts) const {
    std::vector<const TableDraft*> order;
    for (const TableDraft& table : drafts_) {
        if (!is_held(table.name())) order.push_back(&table);
    }
    std::stable_sort(order.begin(), order.end(),
                     [](const TableDraft* left, const TableDraft* right) { return left->turn() < right->turn(); });

    std::vector<Statement> copies;
    std::vector<Statement> writes;
    for (const Sql& statement : deferred_) writes.push_back({facts.fill(statement)});
    for (const TableDraft* table : order) {
        const std::optional<TableCommit> commit = table->commit(facts);
        if (!commit) continue;
        Sql source = facts.fill(commit->source);
        // What it reads of a table that changes before it must be read before that.
        const auto is_read = [&](const Statement& earlier) {
            return earlier.table != nullptr && source.names(earlier.table->name());
        };
        if (std::any_of(writes.begin(), writes.end(), is_read)) {
            const Identifier copy{scratch_prefix_ + "written_" + std::to_string(copies.size() + 1)};
            copies.push_back({dialect_->create_scratch(copy, select_all(source)), nullptr, true});
            source = dialect_->scratch_table(copy);
        }
        writes.push_back({facts.fill(commit->statement(source)), table});
    }
    copies.insert(copies.end(), writes.begin(), writes.end());
    return copies;
}

}  // namespace tidemark
