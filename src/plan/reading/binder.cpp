#include "plan/reading/binder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/reading/raw_window.h"
#include "sql/dialects/bigquery_types.h"
#include "sql/expression.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

constexpr std::string_view select_prefix = "SELECT (";

Sql as_bound(const Located& expression, const Dialect& dialect) {
    return bracketed(bindable(with_typed_instants(expression.text, {sample_instant}, dialect), dialect));
}

// The last part of the name that starts at `offset`.
std::optional<Token> name_at(std::string_view text, std::size_t offset) {
    std::optional<Token> name = next_token(text, offset);
    if (!name || !name->is_name()) return {};
    for (auto dot = next_token(text, name->end()); dot && dot->is("."); dot = next_token(text, name->end())) {
        const auto part = next_token(text, dot->end());
        if (!part || !part->is_name()) break;
        name = part;
    }
    return name;
}

}  // namespace

Span token_span(const Located& text, std::size_t offset) {
    const std::optional<Token> token = next_token(text.text, std::min(offset, text.text.size()));
    if (!token) return text.span;
    const Token last = name_at(text.text, token->offset).value_or(*token);
    return text.part(last.offset, last.text.size());
}

void report_bind_error(Diagnostics& problems, const Located& text, const BindError& error,
                       std::optional<std::size_t> offset, const Columns& columns, const std::string& hint) {
    const std::string message = error.headline();
    std::string fix = hint;
    const std::optional<Token> name = offset ? name_at(text.text, std::min(*offset, text.text.size())) : std::nullopt;
    if (name && lower(message).find("column") != std::string::npos)
        fix = did_you_mean(name->name(), column_names(columns));
    if (fix.empty()) fix = trim(replace_all(error.message.substr(message.size()), "\n", " "));
    problems.error(offset ? token_span(text, *offset) : text.span, message, fix);
}

std::vector<const Located*> expressions_of(const Reading& reading, std::optional<Located>& storage) {
    storage = reading.batch_expression;
    if (reading.has_raw_window()) storage->text = with_sample_times(storage->text);
    std::vector<const Located*> expressions;
    for (const auto* setting :
         {&std::as_const(storage), &reading.tie_breaker, &reading.delete_when, &reading.snapshot_by}) {
        if (*setting) expressions.push_back(&**setting);
    }
    return expressions;
}

Sql binding_query(const Dialect& dialect, const std::vector<const Located*>& expressions, const Sql& relation,
                  const Identifier& alias) {
    return sql("SELECT {expressions} FROM {source} AS {alias}",
               {{"expressions", commas(each(expressions, [&](const Located* one) { return as_bound(*one, dialect); }))},
                {"source", relation},
                {"alias", alias}});
}

bool are_bare_columns(const std::vector<const Located*>& expressions, const Columns& columns) {
    return std::all_of(expressions.begin(), expressions.end(), [&](const Located* expression) {
        const Columns column = column_named(columns, *expression);
        return !column.empty() && same_name(trim(expression->text), column.front().name.name);
    });
}

Description Binder::describe(const std::vector<const Located*>& expressions) const {
    return planner_->planning.catalog.describe(
        binding_query(planner_->dialect, expressions, source_->bindable, source_->alias));
}

bool Binder::infer(const Located& expression) {
    const Type& type = types_[expression.text] = bigquery_type_of(expression.text, source_->columns);
    const std::optional<std::string> name = bare_column(expression.text);
    if (!name || !type.is_unknown()) return true;
    const std::string hint = did_you_mean(*name, column_names(source_->columns));
    planner_->plan.problems.error(expression.span, fmt::format("there is no column '{}' among those declared", *name),
                                  hint.empty() ? "add it to `columns`; a model's query must select it" : hint);
    return false;
}

bool Binder::require_type(const std::optional<Located>& expression, std::string_view role) {
    if (!expression || !type_of(*expression).is_unknown()) return true;
    planner_->plan.problems.error(
        expression->span, fmt::format("the type of this {} must be known, and BigQuery cannot be asked", role),
        fmt::format("write it as CAST({} AS TIMESTAMP), or whichever type it has", expression->text));
    return false;
}

bool Binder::bind(const std::vector<const Located*>& expressions) {
    if (planner_->dialect.traits().is_offline) {
        const auto fails = [&](const Located* expression) { return !infer(*expression); };
        return std::count_if(expressions.begin(), expressions.end(), fails) == 0;
    }
    if (expressions.empty()) return true;
    if (planner_->dialect.traits().has_slow_statements && are_bare_columns(expressions, source_->columns)) {
        for (const Located* expression : expressions)
            types_[expression->text] = column_named(source_->columns, *expression).front().type;
        return true;
    }
    const Description all = describe(expressions);
    if (!all.error && all.columns.size() == expressions.size()) {
        for (std::size_t at = 0; at < expressions.size(); ++at) types_[expressions[at]->text] = all.columns[at].type;
        return true;
    }
    bool each_binds = true;
    for (const Located* expression : expressions) each_binds = bind_alone(*expression) && each_binds;
    if (each_binds) {
        planner_->plan.problems.error(expressions.front()->span,
                                      "an expression here aggregates, or gives several columns",
                                      "each must give one value for each row; use a window function, or a model");
    }
    return false;
}

bool Binder::bind_alone(const Located& expression) {
    const Description description = describe({&expression});
    if (!description.error) return true;
    std::optional<std::size_t> offset = description.error->offset;
    offset = offset >= select_prefix.size() ? std::optional(*offset - select_prefix.size()) : std::nullopt;
    report_bind_error(planner_->plan.problems, expression, *description.error, offset, source_->columns);
    return false;
}

bool Binder::check(const Located& expression, bool fits, std::string_view wanted) {
    if (fits || type_of(expression).is_unknown()) return true;
    const std::string type = upper(planner_->dialect.type_name(type_of(expression)).text());
    planner_->plan.problems.error(expression.span,
                                  fmt::format("'{}' is of type {}, but must be {}", expression.text, type, wanted),
                                  "choose another column, or cast it");
    return false;
}

bool Binder::check_condition(const std::optional<Located>& condition) {
    return !condition || check(*condition, type_of(*condition).kind == Type::Kind::Boolean, "true or false");
}

bool Binder::check_time(const std::optional<Located>& time) {
    return !time ||
           check(*time, type_of(*time).is_time() || type_of(*time).kind == Type::Kind::Text, "a timestamp or a date");
}

bool Binder::check_reading(const Reading& reading) {
    bool fits = check_condition(reading.delete_when);
    fits = check_time(reading.snapshot_by) && fits;
    fits = require_type(reading.tie_breaker, "tie_breaker") && require_type(reading.snapshot_by, "snapshot_by") && fits;
    if (!reading.has_cursor()) return fits;
    if (!require_type(reading.batch_expression, "cursor")) return false;

    const Located& cursor = *reading.batch_expression;
    const Type& type = type_of(cursor);
    if (!check(cursor, type.is_time() || type.is_whole_number(),
               "a timestamp, a date or an integer to serve as a cursor"))
        return false;
    return check_lookback(*planner_, reading, type) && fits;
}

bool check_lookback(NodePlanner& planner, const Reading& reading, const Type& cursor) {
    const bool is_count = reading.lookback && reading.lookback->unit == Interval::Unit::Count;
    if (!reading.lookback || reading.lookback->amount == 0 || is_count != cursor.is_time()) return true;
    planner.plan.problems.error(
        reading.batch_expression->span,
        fmt::format("the lookback '{}' does not suit this cursor", format_interval(*reading.lookback)),
        is_count ? "give it a unit, such as '3 days'" : "give a plain number for an integer cursor");
    return false;
}

}  // namespace tidemark
