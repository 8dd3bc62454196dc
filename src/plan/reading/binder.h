#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/reading/source.h"

namespace tidemark {

// Finds the types of the user's expressions over a source, and reports the ones that do not bind or do not fit.
class Binder {
public:
    Binder(NodePlanner& planner, const Source& source) : planner_(&planner), source_(&source) {}

    // All in one statement, unless one is wrong. False after any mistake.
    bool bind(const std::vector<const Located*>& expressions);
    // Of an expression that has been bound.
    [[nodiscard]] const Type& type_of(const Located& expression) const { return types_.at(expression.text); }

    // Reports expressions of the wrong type among settings that have been bound. False after any mistake.
    bool check_reading(const Reading& reading);
    bool check_condition(const std::optional<Located>& condition);
    bool check_time(const std::optional<Located>& time);

private:
    bool infer(const Located& expression);
    bool require_type(const std::optional<Located>& expression, std::string_view role);
    bool bind_alone(const Located& expression);
    bool check(const Located& expression, bool fits, std::string_view wanted);
    [[nodiscard]] Description describe(const std::vector<const Located*>& expressions) const;

    NodePlanner* planner_;
    const Source* source_;
    std::map<std::string, Type> types_;
};

// The query whose columns have the expressions' types.
Sql binding_query(const Dialect& dialect, const std::vector<const Located*>& expressions, const Sql& relation,
                  const Identifier& alias);
// Whether there is no need to ask for those.
bool are_bare_columns(const std::vector<const Located*>& expressions, const Columns& columns);

// Reports a lookback that a cursor of that type cannot have, and then gives false.
bool check_lookback(NodePlanner& planner, const Reading& reading, const Type& cursor);

// The settings that are expressions. A raw window is given with sample times in it, through `storage`.
std::vector<const Located*> expressions_of(const Reading& reading, std::optional<Located>& storage);

// Reports the engine's complaint at `offset` of the user's text, with the nearest of `columns` if a name is unknown.
void report_bind_error(Diagnostics& problems, const Located& text, const BindError& error,
                       std::optional<std::size_t> offset, const Columns& columns, const std::string& hint = "");

// The place of the token at that byte of the text, or of the last part of a dotted name.
Span token_span(const Located& text, std::size_t offset);

}  // namespace tidemark
