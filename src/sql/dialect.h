#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "sql/key_ranges.h"
#include "sql/sql.h"
#include "sql/type.h"

namespace tidemark {

enum class ObjectKind { Table, View, Function, Other };

struct Traits {
    std::size_t longest_name = 0;    // In bytes; 0 is no limit.
    bool names_ignore_case = false;  // Even in quotes.
    bool wants_indexes = false;      // Finds a few rows by index, rather than by skipping blocks of a column.
    bool updates_in_place = false;   // Otherwise a wide row changes faster by DELETE and INSERT.
    bool has_ignore_nulls = false;
    bool compares_every_type = false;
    bool reads_files = false;
    // Its client goes on after an error, even inside a transaction, but for the statements that it reads as one batch.
    bool client_needs_one_batch = false;
};

// A function from one timestamp to rows. `query` calls the timestamp `_tm_at`.
struct TableFunction {
    TableName name;
    Columns columns;
    Sql query;
};

// How one engine's SQL differs from the others'. It holds no load logic.
class Dialect : public RangeFunctions {
public:
    [[nodiscard]] virtual Traits traits() const = 0;

    // Types and values.
    [[nodiscard]] virtual Sql type_name(const Type& type) const = 0;
    // Makes a text value, or the name of the text type, sort by its bytes. That is faster, and the same in any locale.
    [[nodiscard]] virtual Sql as_key(const Sql& text) const { return text; }
    // A form of `value` that has `=`, and is equal only where the values are the same.
    [[nodiscard]] virtual Sql comparable(const Sql& value, const Type& type) const = 0;
    // One number for comparable values, equal for different ones only by a 2^-64 chance. Nothing where comparing the
    // values themselves is as fast, or where the engine's own client will run the SQL.
    [[nodiscard]] virtual std::optional<Sql> fingerprint(const std::vector<Sql>& /*values*/) const { return {}; }
    // A quick BIGINT for comparable values. It may collide, and may change with the engine's version.
    [[nodiscard]] virtual Sql quick_hash(const std::vector<Sql>& values) const = 0;
    // An aggregate: text that changes when the group's comparable values do, whatever the order of its rows.
    [[nodiscard]] virtual Sql group_digest(const std::vector<Sql>& values) const = 0;
    [[nodiscard]] virtual Sql float_to_decimal(const Sql& value, const Type& from, const Type& to) const;
    // In lower-case hexadecimal, of the text in UTF-8.
    [[nodiscard]] virtual Sql sha256(const Sql& text) const = 0;
    // A boolean that ends the statement with `message` when it is evaluated.
    [[nodiscard]] virtual Sql fail(const Sql& message) const = 0;
    // A statement that runs a query for its errors, and prints nothing.
    [[nodiscard]] virtual Sql silently(const Sql& query) const = 0;
    // An aggregate: the distinct texts that are not NULL, as a sorted list, or NULL for none.
    [[nodiscard]] virtual Sql text_set(const Sql& value) const = 0;
    // Stands in for FIRST_VALUE or LAST_VALUE with IGNORE NULLS, on an engine that lacks it.
    [[nodiscard]] virtual Sql known_value_aggregate(bool first) const;

    // Sessions and clocks.
    // What a script must set so that its results do not depend on the client's or the server's defaults.
    [[nodiscard]] virtual std::vector<Sql> begin_session(const std::string& timezone) const = 0;
    // A script's way to the locks that `run` takes. Empty where opening the database is the lock.
    [[nodiscard]] virtual std::vector<Sql> take_locks(const std::vector<std::string>& /*names*/) const { return {}; }
    [[nodiscard]] virtual std::vector<Sql> release_locks(const std::vector<std::string>& /*names*/) const { return {}; }
    // Begins a transaction with one snapshot, under which nobody can truncate the `pinned` tables.
    [[nodiscard]] virtual std::vector<Sql> begin_load(const std::vector<Sql>& pinned) const = 0;
    // A query of the names of those tables that can be pinned. Empty where none needs it.
    [[nodiscard]] virtual Sql list_pinnable(const std::vector<Sql>& /*tables*/) const { return {}; }
    // One row: `clock` and `safe_clock` in UTC, and `doubt`, which is NULL or says why open transactions may be
    // hidden.
    [[nodiscard]] virtual Sql read_clocks() const = 0;
    // Whether no other transaction has been open since this one began.
    [[nodiscard]] virtual Sql is_quiet() const = 0;
    [[nodiscard]] virtual Sql utc_now() const = 0;
    [[nodiscard]] virtual Sql rfc3339(const Sql& timestamp) const = 0;

    // Must come before a transaction deletes and inserts rows of a table that users may have indexed. May be empty.
    [[nodiscard]] virtual Sql prepare_to_rewrite(const TableName& /*table*/) const { return {}; }

    // Steer the next statements to join or to group whole tables by sorting them, or back again. Empty where hashing
    // is faster.
    [[nodiscard]] virtual Sql prefer_merge_joins(bool /*prefer*/) const { return {}; }
    [[nodiscard]] virtual Sql prefer_sorted_groups(bool /*prefer*/) const { return {}; }

    // Scratch tables.
    [[nodiscard]] virtual Sql create_scratch(const Identifier& name, const Sql& query) const = 0;
    // The same for a query whose text an expression computes.
    [[nodiscard]] virtual Sql create_scratch_from_text(const Identifier& name, const Sql& text) const = 0;
    // Gathers statistics on those columns, or on all for none. Empty where the engine needs no such step.
    [[nodiscard]] virtual Sql analyze(const Sql& /*table*/, const Columns& /*columns*/) const { return {}; }
    [[nodiscard]] virtual std::vector<Sql> drop_scratch(const std::vector<Identifier>& names) const = 0;

    // The catalog.
    // Rows of schema, name and kind (`table`, `view`, `function`, `schema` or `other`).
    [[nodiscard]] virtual Sql list_objects(const std::vector<Identifier>& schemas) const = 0;
    // What users attached to a table, as rows of: the statement that removes it if it hinders ALTER TABLE, and the
    // statement that makes it again.
    [[nodiscard]] virtual Sql list_attachments(const TableName& table) const = 0;
    // Functions that generated SQL calls, which live beside the ledger.
    [[nodiscard]] virtual std::vector<Sql> create_helpers() const { return {}; }
    [[nodiscard]] virtual Sql create_function(const TableFunction& function) const = 0;
    [[nodiscard]] virtual Sql drop_function(const TableName& name) const = 0;
    // Between these two the object may be dropped, made again or altered: the views that read it and the grants on
    // all of them come back. Both are empty where nothing is bound to an object.
    [[nodiscard]] virtual Sql suspend_dependants(const TableName& /*object*/) const { return {}; }
    [[nodiscard]] virtual Sql resume_dependants() const { return {}; }

    [[nodiscard]] Sql widen(const Sql& number) const override { return cast(number, Type::integer()); }

    [[nodiscard]] Sql cast(const Sql& value, const Type& type) const;
    [[nodiscard]] Sql null(const Type& type) const;
    [[nodiscard]] Sql timestamp(Timestamp time) const;
};

// Who will run the SQL. The engine's own client lacks the functions that this program adds to an embedded engine.
enum class Runner { Tidemark, Client };

std::unique_ptr<Dialect> duckdb_dialect(Runner runner);
std::unique_ptr<Dialect> postgres_dialect(const Identifier& metadata_schema);

}  // namespace tidemark
