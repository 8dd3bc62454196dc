#pragma once

#include <optional>

#include "plan/writers/history/versions.h"
#include "plan/writers/leaders.h"
#include "plan/writers/refusals.h"
#include "project/reading.h"

// The one writer of history, for entities' tracks, relationships and temporal models.
namespace tidemark {

enum class Dating { ByRow, ByRunTime };

// A source that holds one full copy for each value of a time column. Its rows have that value as `_tm_copy`.
struct Copies {
    Sql times;  // A query of every copy's `_tm_copy`, where a filter may hide all of a copy's rows. Else empty.
};

// Rows before those conversions that keep different values apart. They sort and compare faster, and only the ones that
// are stored need converting.
struct RawRows {
    Sql rows;  // A relation with `key`, `values`, `_tm_time` and `_tm_deleted`.
    Columns key;
    Columns values;
    Sql typed;  // The items that make an entry of such a row.
};

struct History {
    Versions versions;
    Ingestion ingestion = Ingestion::Full;
    Dating dating = Dating::ByRunTime;
    OnMissing on_missing = OnMissing::Delete;
    bool has_deletion_rows = false;
    std::optional<TieBreaker> tie_breaker{};
    Columns unstored{};  // Columns of the rows that only the tie-breaker reads.
    std::optional<Copies> copies{};
    std::optional<Sql> first_date{};  // Dates the first load, in place of any later time.
    WipeGuard guard{};
    std::optional<RawRows> raw{};  // The same rows as write_history is given.
    // Set when events that are already stored must be compared after all, since their definition changed.
    Sql redefined = boolean(false);
    // A condition on the stored rows: the keys that the rows speak for. The others are not missing.
    Sql scope = boolean(true);
    bool is_routine = false;  // As of the Window that the rows come from.

    [[nodiscard]] bool deletes_missing() const {
        return on_missing == OnMissing::Delete && !reads_by_watermark(ingestion);
    }
    [[nodiscard]] Contest contest() const;
};

// `rows` is a relation with the versions' key, values and carried columns in their stored types, `_tm_time` and
// `_tm_deleted`. It is read more than once, so the caller stages a costly one.
void write_history(NodePlanner& planner, const History& history, const Sql& rows);

}  // namespace tidemark
