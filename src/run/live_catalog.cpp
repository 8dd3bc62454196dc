#include "run/live_catalog.h"

namespace tidemark {

Description LiveCatalog::describe(const Sql& query) {
    try {
        const auto known = survey_ == nullptr ? std::nullopt : survey_->describe(*connection_, query);
        return {known ? *known : connection_->describe(query), {}};
    } catch (const DatabaseError& error) {
        return {{}, BindError{error.what(), error.offset()}};
    }
}

Description LiveCatalog::columns_of(const std::vector<std::string>& name) {
    const auto known = survey_ == nullptr ? std::nullopt : survey_->find(*connection_, name);
    return known ? Description{known->columns, {}} : Catalog::columns_of(name);
}

std::optional<std::string> LiveCatalog::stamp_of(const std::vector<std::string>& name) {
    const auto known = survey_ == nullptr ? std::nullopt : survey_->find(*connection_, name);
    return known ? known->stamp : std::nullopt;
}

std::vector<std::string> LiveCatalog::table_names() {
    std::vector<std::string> names;
    const Sql listing = sql("SELECT table_schema || '.' || table_name FROM information_schema.tables ORDER BY 1");
    for (const Row& row : connection_->query(listing).rows) names.push_back(*row[0]);
    return names;
}

std::vector<Attachment> LiveCatalog::attachments(const TableName& table) {
    std::vector<Attachment> found;
    const Sql listing = dialect_->list_attachments(table);
    if (listing.empty()) return found;
    for (const Row& row : connection_->query(listing).rows) {
        found.push_back({Sql::verbatim(row[0].value_or("")), Sql::verbatim(row[1].value_or(""))});
    }
    return found;
}

std::vector<Sql> LiveCatalog::pinnable(const std::vector<Sql>& tables) {
    const Sql listing = tables.empty() ? Sql() : dialect_->list_pinnable(tables);
    if (listing.empty()) return {};
    return each(connection_->query(listing).rows, [](const Row& row) { return Sql::verbatim(*row[0]); });
}

const Columns* LiveCatalog::planned_columns(const TableName& name) {
    return progress_->find(name);
}

std::map<std::string, NodeState> LiveCatalog::states_of(const std::vector<std::string>& nodes) {
    std::map<std::string, NodeState> states;
    for (const std::string& node : nodes) {
        if (const auto state = progress_->state_of(node)) states[node] = *state;
    }
    return states;
}

void Progress::loaded(const std::string& node, const NodeState& state) {
    const std::lock_guard lock(mutex_);
    states_[node] = state;
    states_[node].is_fresh = true;
}

void Progress::planned(const std::string& node, const LoadPlan& plan) {
    NodeState state = ledger_->of(node).state;
    if (plan.changes_objects) state.changes_since = ++state.version;
    state.is_fresh = true;
    state.may_change = !plan.is_view && !plan.is_skipped && !plan.load.empty();
    const std::lock_guard lock(mutex_);
    states_[node] = state;
    for (const PublishedObject& object : plan.published) columns_[object.name] = object.columns;
}

std::optional<NodeState> Progress::state_of(const std::string& node) const {
    const std::lock_guard lock(mutex_);
    if (const auto found = states_.find(node); found != states_.end()) return found->second;
    const NodeRecord& record = ledger_->of(node);
    return record.registered ? std::optional(record.state) : std::nullopt;
}

const Columns* Progress::find(const TableName& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = columns_.find(name);
    return found == columns_.end() ? nullptr : &found->second;
}

}  // namespace tidemark
