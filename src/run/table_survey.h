#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/connection.h"
#include "run/workspace.h"

namespace tidemark {

// Where statements are slow: the columns of all the tables that a project names, the stamps of those that others
// write and the types of the mappings' expressions, in a few statements for them all. Elsewhere it knows nothing. Safe
// to share.
class TableSurvey {
public:
    struct Table {
        Columns columns;
        std::optional<std::string> stamp;
    };

    TableSurvey(const Workspace& workspace, const Dialect& dialect, const LedgerState& ledger);

    // The first call for an outside table asks about all of those, and the first for a node's about all of these.
    std::optional<Table> find(Connection& connection, const std::vector<std::string>& name);
    // The columns of a mapped table's binding query. Nothing for any other, or if one that was asked with it fails.
    std::optional<Columns> describe(Connection& connection, const Sql& query);
    // For a table whose columns may have changed since.
    void forget(const TableName& table);

private:
    struct Mapping {
        TableName table;
        const MappedTable* mapped;
        Sql query;
        std::ptrdiff_t width;  // The number of its expressions.
        bool is_asked = false;
        std::optional<Columns> types{};
    };

    void add_mapping(const Graph& graph, const MappedTable& mapped);
    [[nodiscard]] bool awaits_types(const Mapping& mapping) const;
    void read_types(Connection& connection, Mapping& wanted);
    std::vector<TableName> read_columns(Connection& connection, const std::set<TableName>& tables);
    void read_stamps(Connection& connection, const std::vector<TableName>& tables);

    const Dialect* dialect_;
    std::mutex mutex_;
    std::set<TableName> outside_;  // Those that are yet to be asked about.
    std::set<TableName> own_;
    std::map<TableName, Table> known_;
    std::vector<Mapping> mappings_;
};

}  // namespace tidemark
