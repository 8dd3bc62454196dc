#include <fmt/core.h>

#include "plan/columns.h"
#include "plan/model/bound_query.h"
#include "plan/model/strategies.h"
#include "plan/model/tests.h"
#include "plan/reading/binder.h"
#include "plan/reading/row_rules.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

void append_by_key(NodePlanner& planner, const ModelInput& input, const Target& target, const Sql& rows) {
    const auto tie = tie_breaker_of(input.reading, {});
    const Contest contest{.subject = "its query",
                          .key = target.key,
                          .values = without(target.columns, target.key),
                          .tie_breaker = tie ? std::optional(bracketed(tie->text)) : std::nullopt};
    const Sql typed = target.typed(rows, input.source.alias, sql("FALSE AS _tm_deleted"));
    drop_repeated_keys(planner, target);
    const Fact stored = measure_stored(planner, target.name);
    const Staged fresh = planner.steps.stage("fresh", select_all(lacking_key(typed, target.key, target.name)), stored);
    planner.steps.branch(fresh.rows, [&] {
        const Sql settled = settle(planner, contest, fresh.table, Survivors::NewestOfKey);
        planner.steps.branch(
            stored, [&] { insert_logged_rows(planner, target, settled); },
            [&] { insert_rows(planner, target, settled); });
    });
}

// Numbers the copies of each row, on an engine without EXCEPT ALL.
Sql surplus_by_counting(const Dialect& dialect, const Columns& columns, const Sql& rows, const Sql& others,
                        std::vector<Sql> other_values) {
    for (std::size_t at = 0; at < columns.size(); ++at)
        other_values[at] = dialect.comparable(other_values[at], columns[at].type);
    return sql(R"(
        SELECT {columns}
        FROM (SELECT r.*, {row} AS _tm_row, row_number() OVER (PARTITION BY {row}) AS _tm_copy FROM {rows} AS r) AS n
        LEFT JOIN (SELECT {other_row} AS _tm_row, count(*) AS _tm_copies FROM {others} AS o GROUP BY 1) AS t
          ON t._tm_row = n._tm_row
        WHERE n._tm_copy > coalesce(t._tm_copies, 0))",
               {{"columns", listed(columns, sql("n"))},
                {"row", dialect.exact_text(comparables(dialect, columns))},
                {"other_row", dialect.exact_text(other_values)},
                {"rows", rows},
                {"others", others}});
}

// A query of the rows that `rows` has more copies of than `others` has. `other_values` are the others' items.
Sql surplus(const Dialect& dialect, const Columns& columns, const Sql& rows, const Sql& others,
            std::vector<Sql> other_values) {
    if (!dialect.traits().has_except_all)
        return surplus_by_counting(dialect, columns, rows, others, std::move(other_values));
    std::vector<Sql> values;
    std::vector<Sql> restored;
    for (std::size_t at = 0; at < columns.size(); ++at) {
        const Column& column = columns[at];
        const bool as_text =
            !dialect.traits().compares_every_type && dialect.comparable(column.name, column.type) != Sql(column.name);
        values.push_back(as_text ? aliased(dialect.cast(column.name, Type::text()), column.name) : column.name);
        restored.push_back(as_text ? aliased(dialect.cast(column.name, column.type), column.name) : column.name);
        if (as_text) other_values[at] = dialect.cast(other_values[at], Type::text());
    }
    return sql(R"(
        SELECT {restored}
        FROM (
            SELECT {values} FROM {rows} AS r
            EXCEPT ALL
            SELECT {other_values} FROM {others} AS o
        ) AS surplus)",
               {{"restored", commas(restored)},
                {"values", commas(values)},
                {"rows", rows},
                {"other_values", commas(other_values)},
                {"others", others}});
}

// Once the query has a new column, none of its rows equals a stored one, and all would be added again. So stored rows
// that equal the query's but for columns that are NULL throughout make way for them.
void make_way_for_new_columns(NodePlanner& planner, const Target& target, const Sql& rows) {
    StepBuilder& steps = planner.steps;
    StepBuilder::Measurement filled(steps);
    std::vector<Sql> masked;
    std::vector<Sql> gains;
    for (const Column& column : target.columns) {
        const Fact has_values = filled.add(fmt::format("filled_{}", masked.size() + 1), Type::boolean(),
                                           sql("count({column}) > 0 OR count(*) = 0", {{"column", column.name}}));
        masked.push_back(
            sql("CASE WHEN {has_values} THEN {column} END", {{"has_values", has_values}, {"column", column.name}}));
        gains.push_back(
            sql("(NOT {has_values} AND {column} IS NOT NULL)", {{"has_values", has_values}, {"column", column.name}}));
    }
    filled.take(sql("FROM {table}", {{"table", target.name}}));
    const Fact widened = steps.measure(
        "widened", Type::boolean(),
        sql("EXISTS (SELECT 1 FROM {rows} AS r WHERE {gains})", {{"rows", rows}, {"gains", any_of(gains)}}));
    const Columns& all = target.shape.all;
    std::vector<Sql> compared;
    for (const Column& column : all) {
        const Column* own = find_column(target.columns, column.name.name);
        compared.push_back(own == nullptr ? planner.dialect.null(column.type)
                                          : masked[static_cast<std::size_t>(own - target.columns.data())]);
    }
    steps.branch(widened, [&] {
        const Sql stored =
            sql("(SELECT * FROM {table} WHERE {widened})", {{"table", target.name}, {"widened", widened}});
        const Sql kept = steps.stage("kept", surplus(planner.dialect, all, stored, rows, compared)).table;
        steps.execute(planner.dialect.prepare_to_rewrite(target.name));
        steps.write(target.name, write::Delete{widened});
        steps.write(target.name, write::Insert{all, select_all(kept)});
    });
}

void append_whole_rows(NodePlanner& planner, const ModelInput& input, const Target& target, const Window& window,
                       const std::optional<Type>& cursor_type) {
    StepBuilder& steps = planner.steps;
    const Sql typed = target.typed(window.rows, input.source.alias);
    const auto add_surplus = [&] {
        const Fact redefined = steps.measure("redefined", Type::boolean(), window.redefined);
        steps.branch(redefined, [&] {
            make_way_for_new_columns(
                planner, target,
                sql("(SELECT * FROM {rows} AS r WHERE {redefined})", {{"rows", typed}, {"redefined", redefined}}));
        });
        Sql stored = where(target.name, window.scope);
        if (cursor_type && !window.is_whole) {
            const Sql cursor = bracketed(input.reading.batch_expression->text);
            const Fact oldest = steps.measure("oldest", *cursor_type, sql("min(_tm_cursor)"),
                                              sql("FROM {rows} AS w", {{"rows", window.rows}}));
            stored =
                sql("(SELECT * FROM {table} AS {alias} WHERE {cursor} >= {oldest} OR {cursor} IS NULL)",
                    {{"table", target.name}, {"alias", input.source.alias}, {"cursor", cursor}, {"oldest", oldest}});
        }
        const auto names = each(target.columns, [](const Column& column) { return Sql(column.name); });
        const Staged fresh = steps.stage("fresh", surplus(planner.dialect, target.columns, typed, stored, names));
        steps.branch(fresh.rows, [&] { insert_logged_rows(planner, target, fresh.table); });
        report_keys(planner, {target.columns.front()}, fresh.table);
    };
    steps.branch(measure_stored(planner, target.name), add_surplus, [&] { insert_rows(planner, target, typed); });
}

}  // namespace

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Append& append) {
    const Columns key = named_columns(planner, input.source.columns, append.key, "the key");
    const std::optional<Binder> binder = input.bind(planner);
    if (planner.plan.problems.has_errors()) return;

    const Target target = deploy_target(planner, input.source.columns,
                                        {Storing::Append, key, {}, key.empty() ? input.cursor_column() : key});
    const Read read = input.read(planner, *binder, key);
    read_source(planner, read, [&](const Window& window) {
        key.empty() ? append_whole_rows(planner, input, target, window, read.cursor_type)
                    : append_by_key(planner, input, target, window.rows);
    });
    run_tests(planner, {target.name, target.shape.all, target.key});
}

}  // namespace tidemark
