#pragma once

#include <map>

#include "plan/load_plan.h"
#include "run/inventory.h"

namespace tidemark {

// Answers the planner's questions from a connection, outside any transaction.
class LiveCatalog final : public Catalog {
public:
    LiveCatalog(Connection& connection, const Dialect& dialect, const Inventory& inventory)
        : connection_(&connection), dialect_(&dialect), inventory_(&inventory) {}

    Description describe(const Sql& query) override;
    std::optional<ObjectKind> kind_of(const TableName& name) override { return inventory_->kind_of(name); }
    std::vector<std::string> table_names() override;
    std::vector<Attachment> attachments(const TableName& table) override;
    std::vector<Sql> pinnable(const std::vector<Sql>& tables) override;
    const Columns* planned_columns(const TableName& name) override;

    // Lets later plans see the objects of one that will not be carried out.
    void assume(const LoadPlan& plan);

private:
    Connection* connection_;
    const Dialect* dialect_;
    const Inventory* inventory_;
    std::map<TableName, Columns> planned_;
};

}  // namespace tidemark
