#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/outside.h"
#include "sql/dialect.h"

// Tidemark's own records in the warehouse. docs/architecture.md describes each table.
namespace tidemark {

inline constexpr int ledger_format = 1;

struct LedgerTables {
    explicit LedgerTables(const Identifier& schema);

    [[nodiscard]] std::vector<TableName> all() const {
        return {format, nodes, objects, tracks, marks, files, suppressions, runs, batch_history};
    }

    Identifier schema;
    TableName format;
    TableName nodes;
    TableName objects;
    TableName tracks;
    TableName marks;
    TableName files;
    TableName suppressions;
    TableName runs;
    TableName batch_history;
};

const Columns& ledger_columns(const TableName& table);

Sql create_schema(const Identifier& schema);
// Creates whatever is missing of the ledger. Safe to repeat.
std::vector<Sql> create_ledger(const LedgerTables& tables, const Dialect& dialect);

// Makes every node compare afresh, and its dependants too, if the condition holds. For an engine without transactions,
// after a run that died.
std::vector<Sql> distrust_ledger(const LedgerTables& tables, const Sql& condition);

// What may happen to an object that its node no longer needs.
enum class Keeping { Durable, Disposable };

struct OwnedObject {
    TableName name;
    ObjectKind kind = ObjectKind::Table;
    Keeping keeping = Keeping::Disposable;
    std::string definition;  // A digest of a view's or a function's SQL, or how a table is partitioned.
    bool operator==(const OwnedObject&) const = default;
};

std::string_view kind_name(ObjectKind kind);
ObjectKind kind_named(std::string_view name);

// One field of an entity's track, or a model's table. A field that its mapping has since stopped feeding has the run
// time of that change.
struct TrackRecord {
    TableName table;
    std::string source;  // For a model, its key's columns in order, one on each line.
    std::string rules;
    std::string key;
    std::string field;
    std::optional<std::string> until;
    bool operator==(const TrackRecord&) const = default;
};

struct MarkRecord {
    std::string source;
    std::string definition;
    std::optional<std::string> mark;
    std::optional<Timestamp> reconciled_at{};
    std::vector<std::optional<std::string>> row{};  // All of its columns, as text.
};

struct NodeState {
    std::int64_t version = 0;        // Rises whenever the node's rows or objects change.
    std::int64_t changes_since = 0;  // Its change log has all that came after this version.
    bool may_change = false;         // A plan that was not carried out would load it.
    bool is_fresh = false;           // This command has visited it.
};

// The version of each input that a load saw, by node id.
using InputVersions = std::map<std::string, std::int64_t>;
// Stands among them for the digest of plan/changes/situation.h. No node has such an id.
inline constexpr const char* situation_entry = "situation";
std::string to_text(const InputVersions& versions);
InputVersions input_versions_from(std::string_view text);

struct NodeRecord {
    bool registered = false;
    NodeState state;
    std::string
        definition;  // A digest of what the node was last loaded under, if only its inputs' changes matter since.
    InputVersions inputs;
    std::optional<Timestamp> dated_at{};
    std::vector<OwnedObject> objects;
    std::vector<TrackRecord> tracks;
    std::vector<MarkRecord> marks;
    std::vector<FileStamp> files;
    std::set<std::string> suppressed;  // The key expressions that it has erased keys under.
};

// The ledger as it stood when the command took its locks.
struct LedgerState {
    std::map<std::string, NodeRecord> nodes;  // By node id.
    std::map<TableName, std::string> owners;
    std::map<TableName, std::vector<std::vector<std::optional<std::string>>>> rows;  // Of `nodes` and `marks`, as text.

    [[nodiscard]] const NodeRecord& of(const std::string& node) const;
};

}  // namespace tidemark
