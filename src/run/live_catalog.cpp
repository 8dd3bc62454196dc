#include "run/live_catalog.h"

namespace tidemark {

Description LiveCatalog::describe(const Sql& query) {
    try {
        return {connection_->describe(query), {}};
    } catch (const DatabaseError& error) {
        return {{}, BindError{error.what(), error.offset()}};
    }
}

std::vector<std::string> LiveCatalog::table_names() {
    std::vector<std::string> names;
    const Sql listing = sql("SELECT table_schema || '.' || table_name FROM information_schema.tables ORDER BY 1");
    for (const Row& row : connection_->query(listing).rows) names.push_back(*row[0]);
    return names;
}

std::vector<Attachment> LiveCatalog::attachments(const TableName& table) {
    std::vector<Attachment> found;
    for (const Row& row : connection_->query(dialect_->list_attachments(table)).rows) {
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
    return planned_ == nullptr ? nullptr : planned_->find(name);
}

void PlannedObjects::add(const LoadPlan& plan) {
    const std::lock_guard lock(mutex_);
    for (const PublishedObject& object : plan.published) columns_[object.name] = object.columns;
}

const Columns* PlannedObjects::find(const TableName& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = columns_.find(name);
    return found == columns_.end() ? nullptr : &found->second;
}

}  // namespace tidemark
