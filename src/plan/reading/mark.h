#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/reading/reader.h"

namespace tidemark {

// Where a read by cursor stands when it begins.
struct ReadPosition {
    Fact kept;   // The stored mark, which the new one may not fall behind.
    Fact start;  // The window's lower end. NULL reads everything.
    Fact redefined;
    Fact reconciling;  // Always set when everything is read.
};

// One source's row in the ledger's marks table, which is `m` in the SQL here.
class Mark {
public:
    Mark(NodePlanner& planner, const Read& read);

    [[nodiscard]] Sql from() const;
    [[nodiscard]] Sql is_redefined() const;
    // Whether the last load was under this definition, into the tables as they are.
    [[nodiscard]] bool is_current() const;
    // The same, where that saves slow statements. The plan then relies on it.
    [[nodiscard]] bool is_routine() const;
    [[nodiscard]] std::string reason() const;

    [[nodiscard]] ReadPosition measure() const;
    // Notes that the source has been read under this definition, with any further assignments.
    void update(write::Assignments assignments) const;
    // Moves the mark over the window's rows. `source_rows` is set where they were counted.
    void advance(const ReadPosition& position, const Sql& window, const std::optional<Fact>& source_rows) const;

private:
    [[nodiscard]] const MarkRecord* stored() const;
    [[nodiscard]] Sql is_mine() const;
    [[nodiscard]] Sql inputs_version() const;
    [[nodiscard]] std::vector<std::string> input_ids() const;
    // A column of the row: as a literal in a routine load.
    [[nodiscard]] Sql field(const char* name) const;
    [[nodiscard]] Sql reconciling_is_due() const;
    [[nodiscard]] Sql cursor_definition() const;

    NodePlanner* planner_;
    const Read* read_;
    std::string definition_;
};

// How long a source may go without reconciling, unless it is small.
std::chrono::seconds reconciling_period(const Reconcile& reconcile);

Sql cursor_of(const Read& read);
// A query of the source's needed columns, with the cursor as `_tm_cursor` if there is one.
Sql rows_where(const Read& read, const Sql& condition);
// A UTC time in a form that compares rightly with a cursor of that type.
Sql as_cursor_time(const Dialect& dialect, const Sql& utc, const Type& cursor);

}  // namespace tidemark
