#pragma once

#include <map>
#include <optional>
#include <set>

#include "engine/connection.h"
#include "project/connection_settings.h"
#include "sql/dialect.h"

namespace tidemark {

// The tables and views in the project's schemas at one moment.
class Inventory {
public:
    Inventory(Connection& connection, const Dialect& dialect, const ConnectionSettings& settings);

    [[nodiscard]] bool has_schema(const Identifier& schema) const { return schemas_.contains(folded(schema)); }
    [[nodiscard]] std::optional<ObjectKind> kind_of(const TableName& name) const;

private:
    [[nodiscard]] Identifier folded(const Identifier& name) const;

    bool ignores_case_;
    std::set<Identifier> schemas_;
    std::map<TableName, ObjectKind> objects_;
};

}  // namespace tidemark
