#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/steps.h"
#include "sql/dialect.h"

namespace tidemark {

// Whether a branch's fact is worth a slow statement of its own.
enum class Asking { Pays, Wastes };

struct Staged {
    Fact table;
    Fact rows;
    Identifier name{};
};

// Appends steps, and numbers their facts so that all that it ever builds can share one set of them.
class StepBuilder {
public:
    using Body = std::function<void()>;

    // The columns of one measuring query, so that many facts cost one statement.
    class Measurement {
    public:
        explicit Measurement(StepBuilder& builder) : builder_(&builder) {}
        Fact add(std::string_view name, const Type& type, const Sql& expression);
        Fact count(std::string_view name, const Sql& expression);
        // Appends the step, if it has a column. `from` is a FROM clause that gives one row, or is empty.
        void take(const Sql& from = {});
        // The same for expressions of literals and facts alone, which need no statement of their own.
        void derive();

    private:
        StepBuilder* builder_;
        std::vector<Sql> expressions_;
        std::vector<Measure::Reading> readings_;
    };

    // Leaving branches empty saves most of the work, for a plan that will never run.
    StepBuilder(const Dialect& dialect, bool fills_branches, const std::string& node);
    [[nodiscard]] const Dialect& dialect() const { return *dialect_; }

    Fact new_fact() { return {next_slot_++}; }
    // An empty statement is skipped.
    Fact execute(const Sql& statement);
    Fact write(const TableName& table, Change change);
    Staged stage(std::string_view name, const Sql& query, std::optional<Fact> worthwhile = {},
                 std::vector<Splice> splices = {});
    Sql stage_light(std::string_view name, const Sql& query, bool is_light = true);
    // The same rows at every reading, which without a transaction takes a copy.
    Sql steady(const Sql& rows);
    Fact extract(Extract extract);
    void define(Fact fact, const Sql& text);
    Fact measure(std::string_view name, const Type& type, const Sql& expression, const Sql& from = {});
    Fact count(std::string_view name, const Sql& expression, const Sql& from = {});
    // Refuses the load if `from` has a row, and shows `offender` of up to five.
    void refuse(const Sql& offender, const Sql& from, std::string cause, std::string fix);
    void report(const Sql& key, const Sql& from);
    void tally(std::int64_t RowCounts::*counter, Fact rows);
    void note(Fact fact, std::string text);
    void branch(Fact needed, const Body& general, const Body& shortcut = {}, Asking asking = Asking::Pays);

    [[nodiscard]] const std::string& scratch_prefix() const { return scratch_prefix_; }

    [[nodiscard]] const std::vector<Fact>& tallied() const { return tallied_; }
    // Whether any step so far has written a row that counts.
    [[nodiscard]] Sql wrote_rows() const;
    void append(const Steps& steps) { steps_.insert(steps_.end(), steps.begin(), steps.end()); }
    // Hands over the steps so far, and starts a new list.
    Steps take();

    // The steps that `body` adds, apart from the others.
    Steps collect(const Body& body);

private:
    [[nodiscard]] Identifier scratch_name(std::string_view name, Fact fact) const;
    [[nodiscard]] Sql first_five(const Sql& value, const Sql& from) const;

    const Dialect* dialect_;
    bool fills_branches_;
    std::string scratch_prefix_;
    Steps steps_;
    std::vector<Fact> tallied_;
    int next_slot_ = occasion::count;
};

// A query as something that can follow FROM or JOIN, as a staged table can.
Sql subquery(const Sql& query);
// The other way round.
Sql select_all(const Sql& relation);

// Whether a count is above 0. One that was never set is not.
Sql any(Fact count);

}  // namespace tidemark
