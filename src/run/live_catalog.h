#pragma once

#include <map>
#include <mutex>

#include "plan/load_plan.h"
#include "run/inventory.h"

namespace tidemark {

// The columns of objects whose plans will not be carried out, so that later plans can read them. Safe to share.
class PlannedObjects {
public:
    void add(const LoadPlan& plan);
    [[nodiscard]] const Columns* find(const TableName& name) const;

private:
    mutable std::mutex mutex_;
    std::map<TableName, Columns> columns_;
};

// Answers the planner's questions from a connection, outside any transaction.
class LiveCatalog final : public Catalog {
public:
    LiveCatalog(Connection& connection, const Dialect& dialect, const Inventory& inventory,
                const PlannedObjects* planned = nullptr)
        : connection_(&connection), dialect_(&dialect), inventory_(&inventory), planned_(planned) {}

    Description describe(const Sql& query) override;
    std::optional<ObjectKind> kind_of(const TableName& name) override { return inventory_->kind_of(name); }
    std::vector<std::string> table_names() override;
    std::vector<Attachment> attachments(const TableName& table) override;
    std::vector<Sql> pinnable(const std::vector<Sql>& tables) override;
    const Columns* planned_columns(const TableName& name) override;

private:
    Connection* connection_;
    const Dialect* dialect_;
    const Inventory* inventory_;
    const PlannedObjects* planned_;
};

}  // namespace tidemark
