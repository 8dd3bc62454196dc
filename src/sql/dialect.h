#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "sql/key_ranges.h"
#include "sql/sql.h"
#include "sql/type.h"

namespace tidemark {

enum class ObjectKind { Table, View, Function, Other };

// Where IGNORE NULLS stands in a call of FIRST_VALUE or LAST_VALUE.
enum class IgnoreNulls { Lacking, InsideBrackets, AfterBrackets };

struct Traits {
    std::size_t longest_name = 0;    // In bytes; 0 is no limit.
    bool names_ignore_case = false;  // Even in quotes.
    bool wants_indexes = false;      // Finds a few rows by index, rather than by skipping blocks of a column.
    bool updates_in_place = false;   // Otherwise a wide row changes faster by DELETE and INSERT.
    bool prefers_merge = false;      // One MERGE is faster than a statement for each kind of edit.
    IgnoreNulls ignore_nulls = IgnoreNulls::Lacking;
    bool compares_every_type = false;
    bool reads_files = false;
    // Its client goes on after an error, even inside a transaction, but for the statements that it reads as one batch.
    bool client_needs_one_batch = false;
    // Otherwise each statement commits alone, and sees what others have committed since the one before.
    bool has_transactions = true;
    bool has_table_functions = true;
    bool has_except_all = true;
    bool reads_text_as_time = true;  // Whether a string can be compared with a time.
    bool runs_computed_text = true;  // Whether a script can run a statement that it has put together.
    // Even the smallest statement takes long, so questions about the catalog are asked for many tables at once.
    bool has_slow_statements = false;
    bool has_variables = false;         // A script can keep values, and skip statements by them.
    bool has_transactional_ddl = true;  // Only where it has transactions.
    // Only scripts reach it, so types are declared, and planning knows nothing of what it holds.
    bool is_offline = false;

    [[nodiscard]] bool defines_atomically() const { return has_transactions && has_transactional_ddl; }
};

// How a table's rows are to be arranged, on engines that are told.
struct Layout {
    std::optional<Column> partition{};
    std::string unit{};  // `hour`, `day` or `month`, if a partition is a period of that column.
    Columns clustering{};
};

enum class Direction { Later, Earlier };

// A function from one timestamp to rows. `query` calls the timestamp `_tm_at`.
struct TableFunction {
    TableName name;
    Columns columns;
    Sql query;
};

// How one engine's SQL differs from the others'. It holds no load logic. The defaults are DuckDB's and PostgreSQL's.
class Dialect : public RangeFunctions {
public:
    [[nodiscard]] virtual Traits traits() const = 0;

    // The text to give the engine, which may not quote names and strings as the standard does.
    [[nodiscard]] virtual std::string written(const Sql& text) const { return text.text(); }

    // Types and values.
    [[nodiscard]] virtual Sql type_name(const Type& type) const = 0;
    // The type in which a table keeps values that the engine describes as `type`, if it cannot keep them as they are.
    [[nodiscard]] virtual std::optional<Type> storable(const Type& /*type*/) const { return {}; }
    [[nodiscard]] virtual Sql text_of(const Sql& value, const Type& /*type*/) const {
        return cast(value, Type::text());
    }
    // Makes a text value, or the name of the text type, sort by its bytes. That is faster, and the same in any locale.
    [[nodiscard]] virtual Sql as_key(const Sql& text) const { return text; }
    // A form of `value` that has `=`, and is equal only where the values are the same.
    [[nodiscard]] virtual Sql comparable(const Sql& value, const Type& type) const = 0;
    // One number for comparable values, equal for different ones only by a 2^-64 chance. Nothing where comparing the
    // values themselves is as fast, or where the engine's own client will run the SQL.
    [[nodiscard]] virtual std::optional<Sql> fingerprint(const std::vector<Sql>& /*values*/) const { return {}; }
    // One text for comparable values, equal only where they all are. For an engine without EXCEPT ALL.
    [[nodiscard]] virtual Sql exact_text(const std::vector<Sql>& values) const;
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

    // Both skip NULLs.
    [[nodiscard]] virtual Sql greatest(const std::vector<Sql>& values) const;
    [[nodiscard]] virtual Sql least(const std::vector<Sql>& values) const;
    // How many digits a number's text has after its point, without the zeros at the end.
    [[nodiscard]] virtual Sql places_of(const Sql& text) const;
    // An aggregate: the texts in order, with commas between them.
    [[nodiscard]] virtual Sql comma_list(const Sql& text) const;

    // Times. A timestamp without a zone is in UTC here.
    [[nodiscard]] virtual Sql to_utc(const Sql& zoned) const;
    [[nodiscard]] virtual Sql from_utc(const Sql& timestamp) const { return to_utc(timestamp); }
    // The same day and time of day as another type, neither having a zone. `value` may also be a text.
    [[nodiscard]] virtual Sql retimed(const Sql& value, const Type& /*from*/, const Type& to) const {
        return cast(value, to);
    }
    // A time of any type as a timestamp in the session's zone.
    [[nodiscard]] virtual Sql to_local(const Sql& time, const Type& /*type*/) const {
        return cast(time, Type::timestamp());
    }
    // Reads an ISO 8601 time, in the session's zone unless it states one.
    [[nodiscard]] virtual Sql parse_zoned(const Sql& text) const { return cast(text, Type::zoned_timestamp()); }
    // `value` is a time of that type, or a number if the length has no unit.
    [[nodiscard]] virtual Sql shifted(const Sql& value, const Type& type, Direction direction, Interval length) const;
    [[nodiscard]] virtual Sql next_microsecond(const Sql& timestamp) const;
    [[nodiscard]] virtual Sql truncated(const Sql& time, const Type& type, std::string_view unit) const;

    // Relations.
    // Rows of values under those column names, with the alias that must follow a relation.
    [[nodiscard]] virtual Sql literal_rows(const std::vector<std::vector<Sql>>& rows, const Identifier& alias,
                                           const std::vector<Identifier>& columns) const;
    // The same value, in a form that can pass through a join without an equality, such as a subquery of one value
    // makes.
    [[nodiscard]] virtual Sql joinable(const Sql& value, const Type& /*type*/) const { return value; }
    // A query of `items`, and of each member of a list of texts as `member`, over the relation `rows`.
    [[nodiscard]] virtual Sql each_member(const Sql& items, const Sql& list, const Identifier& member,
                                          const Sql& rows) const;
    // The same list of texts without some, or NULL if none is left.
    [[nodiscard]] virtual Sql without_members(const Sql& list, const std::vector<Sql>& unwanted) const;
    [[nodiscard]] virtual Sql has_any_member(const Sql& list, const std::vector<Sql>& wanted) const;
    // For each row, `step` applied in turn to the rows of `window` up to it. `step` reads the value so far as
    // `_tm_so_far`, at first NULL, and a row's `inputs` through `d`. Empty where a recursive query does it better.
    [[nodiscard]] virtual Sql running_value(const Sql& /*step*/, const Type& /*type*/, const Columns& /*inputs*/,
                                            const Sql& /*window*/) const {
        return {};
    }
    // Deletes the rows `t` of `table` for which `rows` has a row `r` that meets the condition.
    [[nodiscard]] virtual Sql delete_matching(const TableName& table, const Sql& rows, const Sql& condition) const;

    // Sessions and clocks.
    // What a script must set so that its results do not depend on the client's or the server's defaults.
    [[nodiscard]] virtual std::vector<Sql> begin_session(const std::string& timezone) const = 0;
    // A script's way to the locks that `run` takes. Empty where opening the database is the lock. `recovery` is for
    // a lock whose holder died, and each of its statements acts only while `holder_died` holds.
    [[nodiscard]] virtual std::vector<Sql> take_locks(const std::string& /*script*/,
                                                      const std::vector<std::string>& /*names*/,
                                                      const std::vector<Sql>& /*recovery*/) const {
        return {};
    }
    [[nodiscard]] virtual std::vector<Sql> release_locks(const std::string& /*script*/,
                                                         const std::vector<std::string>& /*names*/) const {
        return {};
    }
    [[nodiscard]] virtual Sql commit() const { return sql("COMMIT"); }
    [[nodiscard]] virtual Sql holder_died() const { return boolean(false); }
    // A comment by which the engine's list of statements shows those of a script. May be empty.
    [[nodiscard]] virtual Sql statement_tag(const std::string& /*script*/) const { return {}; }
    // Begins a transaction with one snapshot, under which nobody can truncate the `pinned` tables.
    [[nodiscard]] virtual std::vector<Sql> begin_load(const std::vector<Sql>& pinned) const = 0;
    // A query of the names of those tables that can be pinned. Empty where none needs it.
    [[nodiscard]] virtual Sql list_pinnable(const std::vector<Sql>& /*tables*/) const { return {}; }
    // One row: `clock` and `safe_clock` in UTC, and `doubt`, which is NULL or says why open transactions may be
    // hidden.
    [[nodiscard]] virtual Sql read_clocks() const = 0;
    // Whether no other writer has been at work since this load began, which was no earlier than `clock`.
    [[nodiscard]] virtual Sql is_quiet(const Sql& clock) const = 0;
    [[nodiscard]] virtual Sql utc_now() const = 0;
    [[nodiscard]] virtual Sql rfc3339(const Sql& timestamp) const = 0;

    // Must come before a transaction deletes and inserts rows of a table that users may have indexed. May be empty.
    [[nodiscard]] virtual Sql prepare_to_rewrite(const TableName& /*table*/) const { return {}; }

    // Steer the next statements to join or to group whole tables by sorting them, or back again. Empty where hashing
    // is faster.
    [[nodiscard]] virtual Sql prefer_merge_joins(bool /*prefer*/) const { return {}; }
    [[nodiscard]] virtual Sql prefer_sorted_groups(bool /*prefer*/) const { return {}; }

    // Scratch tables.
    [[nodiscard]] virtual TableName scratch_table(const Identifier& name) const { return {{}, name}; }
    // Where sessions have no tables of their own, these make the schema that holds them, and drop it with them all.
    [[nodiscard]] virtual Sql create_scratch_schema() const { return {}; }
    [[nodiscard]] virtual Sql drop_scratch_schema() const { return {}; }
    [[nodiscard]] virtual Sql create_scratch(const Identifier& name, const Sql& query) const = 0;
    // The same for a query whose text an expression computes.
    [[nodiscard]] virtual Sql create_scratch_from_text(const Identifier& name, const Sql& text) const;
    // Gathers statistics on those columns, or on all for none. Empty where the engine needs no such step.
    [[nodiscard]] virtual Sql analyze(const Sql& /*table*/, const Columns& /*columns*/) const { return {}; }
    [[nodiscard]] virtual std::vector<Sql> drop_scratch(const std::vector<Identifier>& names) const = 0;

    // The catalog.
    // Rows of schema, name and kind (`table`, `view`, `function`, `schema` or `other`).
    [[nodiscard]] virtual Sql list_objects(const std::vector<Identifier>& schemas) const = 0;
    // A query of `name`: the tables and views of at least those schemas, each as `schema.name` in lower case.
    [[nodiscard]] virtual Sql list_names(const std::vector<Identifier>& schemas) const;
    // Rows of schema, table and a text that changes whenever its rows do. Empty where tables have no such thing.
    [[nodiscard]] virtual Sql list_stamps(const std::vector<TableName>& /*tables*/) const { return {}; }
    // What follows the name in CREATE SCHEMA. May be empty.
    [[nodiscard]] virtual Sql schema_options() const { return {}; }
    // What follows RENAME TO.
    [[nodiscard]] virtual Sql rename_target(const TableName& name) const { return name.table; }
    // What follows the columns in CREATE TABLE. May be empty.
    [[nodiscard]] virtual Sql table_options(const Layout& /*layout*/) const { return {}; }
    // Statements that merge a table's small files, and remove those that only its states of over `kept` ago need.
    [[nodiscard]] virtual std::vector<Sql> tidy(const TableName& /*table*/, std::chrono::seconds /*kept*/) const {
        return {};
    }
    // What users attached to a table, as rows of: the statement that removes it if it hinders ALTER TABLE, and the
    // statement that makes it again. Empty where tables have no such things.
    [[nodiscard]] virtual Sql list_attachments(const TableName& /*table*/) const { return {}; }
    // Functions that generated SQL calls, which live beside the ledger.
    [[nodiscard]] virtual std::vector<Sql> create_helpers() const { return {}; }
    [[nodiscard]] virtual Sql create_function(const TableFunction& function) const;
    [[nodiscard]] virtual Sql drop_function(const TableName& name) const;
    // Between these two the object may be dropped, made again or altered: the views that read it and the grants on
    // all of them come back. Both are empty where nothing is bound to an object.
    [[nodiscard]] virtual Sql suspend_dependants(const TableName& /*object*/) const { return {}; }
    [[nodiscard]] virtual Sql resume_dependants() const { return {}; }

    [[nodiscard]] Sql widen(const Sql& number) const override { return cast(number, Type::integer()); }

    [[nodiscard]] virtual Sql cast(const Sql& value, const Type& type) const;
    [[nodiscard]] Sql null(const Type& type) const;
    // A value of that type, from the text that the engine gives for it.
    [[nodiscard]] Sql typed_literal(const std::optional<std::string>& text, const Type& type) const;
    [[nodiscard]] Sql timestamp(Timestamp time) const;
};

// Who will run the SQL. The engine's own client lacks the functions that this program adds to an embedded engine.
enum class Runner { Tidemark, Client };

std::unique_ptr<Dialect> duckdb_dialect(Runner runner);
std::unique_ptr<Dialect> postgres_dialect(const Identifier& metadata_schema);
// Either may be empty, which leaves it to the job that runs a script.
std::unique_ptr<Dialect> bigquery_dialect(const std::string& project, const std::string& location);
std::unique_ptr<Dialect> trino_dialect(const Identifier& catalog, const Identifier& metadata_schema);

}  // namespace tidemark
