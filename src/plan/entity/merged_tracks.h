#pragma once

#include <vector>

#include "sql/dialect.h"

namespace tidemark {

// What one track gives to the views.
struct TrackPart {
    Sql rows;  // A relation with the key, period and stamps of a track's table, and `columns`.
    Columns columns;
    bool has_current = true;
    bool is_collapsed = true;  // Whether neighbouring versions are sure to differ in `columns`.
};

// Tracks that meet on the key. Each query has `_tm_key` and all the attributes' columns.
class MergedTracks {
public:
    // An attribute's columns change as a unit. The track listed first wins a tie.
    MergedTracks(const Dialect& dialect, std::vector<TrackPart> tracks, const std::vector<Columns>& attributes);

    [[nodiscard]] const Columns& columns() const { return columns_; }

    // The last version of each key that some track holds.
    [[nodiscard]] Sql current() const;
    // One row for each run of equal values, with `_tm_time` and `_tm_loaded`. A deletion shows as NULLs.
    [[nodiscard]] Sql changes() const;
    // The runs while some track holds the key, with `_tm_from`, `_tm_to` and `_tm_opened`.
    [[nodiscard]] Sql periods() const;

private:
    struct Unit {
        Columns columns;
        std::vector<std::size_t> givers;
    };

    [[nodiscard]] Sql entries() const;
    [[nodiscard]] Sql points() const;
    [[nodiscard]] Sql versions_of(std::size_t track) const;
    [[nodiscard]] Sql winning_values(bool current_only) const;
    [[nodiscard]] Sql own_values() const;

    const Dialect* dialect_;
    std::vector<TrackPart> tracks_;
    std::vector<Unit> units_;
    Columns columns_;
};

}  // namespace tidemark
