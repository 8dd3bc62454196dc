#pragma once

#include <optional>
#include <string>

#include "plan/node_planner.h"

// The checks that stand between a load's difference and its write.
namespace tidemark {

// Rows to be made unique. Each has `_tm_deleted`, and `_tm_time` where they are timed.
struct Contest {
    std::string subject;  // What messages call the source.
    Columns key;
    bool timed = false;
    Columns values;   // Rows that differ in these are in conflict.
    Columns carried;  // Rows that differ only in these are not.
    std::optional<Sql> tie_breaker;
};

// Terms of an ORDER BY that put the winner first. Either may be empty. The carried columns come last, only so that the
// choice never depends on the order of reading.
Sql by_tie_breaker(const Contest& contest);
Sql by_carried(const Dialect& dialect, const Contest& contest);

// A relation of the rows that have their group's greatest tie-breaker.
Sql best_rows(const Sql& rows, const Sql& group, const Sql& tie_breaker);

enum class Survivors { OnePerTime, NewestOfKey };

// Refuses NULL keys and conflicts, and gives a relation of the rows that win.
Fact settle(NodePlanner& planner, const Contest& contest, const Sql& rows, Survivors survivors);

// Counts the groups of `rows` that have more than one row, or a NULL key.
Fact count_contested(NodePlanner& planner, const Sql& rows, const Columns& key, const Columns& group);

void refuse_null_keys(NodePlanner& planner, const Contest& contest, const Sql& rows);

struct WipeGuard {
    std::string subject;
    Sql source_is_empty;
    bool allow_shrink = false;
};

// `lost` is a relation with one row for each that the load would delete, `lost_rows` its count, and `current` a
// relation of the rows that are current now.
void refuse_wipe(NodePlanner& planner, const WipeGuard& guard, const Columns& key, const Sql& lost, Fact lost_rows,
                 const Sql& current);

extern const char* const shrink_fix;

}  // namespace tidemark
