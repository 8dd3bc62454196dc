#include "run/inventory.h"

#include "base/text.h"
#include "plan/ledger.h"

namespace tidemark {

Inventory::Inventory(Connection& connection, const Dialect& dialect, const ConnectionSettings& settings)
    : ignores_case_(dialect.traits().names_ignore_case) {
    const Sql listing =
        dialect.list_objects({{settings.target_schema}, {settings.stage_schema}, {settings.metadata_schema}});
    for (const Row& row : connection.query(listing).rows) {
        const Identifier schema = folded({*row[0]});
        schemas_.insert(schema);
        if (row[2] != "schema") objects_[{schema, folded({*row[1]})}] = kind_named(*row[2]);
    }
}

Identifier Inventory::folded(const Identifier& name) const {
    return ignores_case_ ? Identifier{lower(name.name)} : name;
}

std::optional<ObjectKind> Inventory::kind_of(const TableName& name) const {
    const auto found = objects_.find({folded(name.schema), folded(name.table)});
    return found == objects_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tidemark
