#include "plan/entity/merged_tracks.h"

#include <fmt/core.h>

#include <algorithm>

#include "plan/columns.h"
#include "plan/entity/tracks.h"
#include "plan/reading/source.h"

namespace tidemark {
namespace {

Sql numbered(std::string_view name, std::size_t index) {
    return Identifier{fmt::format("{}{}", name, index + 1)};
}

Sql alias_of(std::size_t track) {
    return numbered("t", track);
}

Sql has_value(const Columns& columns, const Sql& row) {
    return any_of(each(columns, [&](const Column& column) {
        return sql("{value} IS NOT NULL", {{"value", column_of(row, column.name)}});
    }));
}

}  // namespace

MergedTracks::MergedTracks(const Dialect& dialect, std::vector<TrackPart> tracks,
                           const std::vector<Columns>& attributes)
    : dialect_(&dialect), tracks_(std::move(tracks)) {
    for (const Columns& attribute : attributes) {
        columns_ = columns_ + attribute;
        // Members of a group that come from different tracks cannot be chosen as one.
        const auto first = std::ssize(units_);
        for (const Column& column : attribute) {
            std::vector<std::size_t> givers;
            for (std::size_t at = 0; at < tracks_.size(); ++at) {
                if (find_column(tracks_[at].columns, column.name.name) != nullptr) givers.push_back(at);
            }
            if (std::ssize(units_) == first || units_.back().givers != givers) units_.push_back({{}, givers});
            units_.back().columns.push_back(column);
        }
    }
    if (tracks_.empty()) tracks_.push_back({stand_in(dialect, track_versions({}, {}).edited().columns), {}});
}

// A track's versions, with the time at which each unit that it shares with others last changed.
Sql MergedTracks::versions_of(std::size_t track) const {
    std::vector<Sql> flags;
    std::vector<Sql> times;
    for (std::size_t at = 0; at < units_.size(); ++at) {
        const Unit& unit = units_[at];
        if (unit.givers.size() < 2 || std::find(unit.givers.begin(), unit.givers.end(), track) == unit.givers.end())
            continue;
        std::vector<Sql> differences = each(comparables(*dialect_, unit.columns), [](const Sql& value) {
            return sql("{value} IS DISTINCT FROM lag({value}) OVER timeline", {{"value", value}});
        });
        differences.push_back(sql("_tm_from IS DISTINCT FROM lag(_tm_to) OVER timeline"));
        flags.push_back(sql("CASE WHEN {changed} THEN _tm_from END AS {name}",
                            {{"changed", any_of(differences)}, {"name", numbered("_tm_change", at)}}));
        times.push_back(sql("max({change}) OVER timeline AS {name}",
                            {{"change", numbered("_tm_change", at)}, {"name", numbered("_tm_changed", at)}}));
    }
    if (flags.empty()) return tracks_[track].rows;
    return subquery(
        sql(R"(
        SELECT f.*, {times}
        FROM (
            SELECT v.*, {flags}
            FROM {rows} AS v
            WINDOW timeline AS (PARTITION BY _tm_key ORDER BY _tm_from)
        ) AS f
        WINDOW timeline AS (PARTITION BY _tm_key ORDER BY _tm_from ROWS UNBOUNDED PRECEDING))",
            {{"times", commas(times)}, {"flags", Sql::join(flags, ",\n       ")}, {"rows", tracks_[track].rows}}));
}

// Of the tracks that have a value, the one that changed last. A track that fails its test lost to a later one.
Sql MergedTracks::winning_values(bool current_only) const {
    std::vector<Sql> values;
    for (std::size_t at = 0; at < units_.size(); ++at) {
        const Columns& columns = units_[at].columns;
        std::vector<std::size_t> givers = units_[at].givers;
        std::erase_if(givers, [&](std::size_t track) { return current_only && !tracks_[track].has_current; });
        std::vector<Sql> tests;
        for (auto giver = givers.begin(); giver != givers.end(); ++giver) {
            std::vector<Sql> wins{has_value(columns, alias_of(*giver))};
            for (auto rival = giver + 1; rival != givers.end(); ++rival) {
                wins.push_back(sql("(NOT {rival_has_value} OR {giver}.{changed} >= {rival}.{changed})",
                                   {{"rival_has_value", has_value(columns, alias_of(*rival))},
                                    {"giver", alias_of(*giver)},
                                    {"rival", alias_of(*rival)},
                                    {"changed", numbered("_tm_changed", at)}}));
            }
            tests.push_back(all_of(wins));
        }
        for (const Column& column : columns) {
            Sql value = givers.empty() ? dialect_->null(column.type) : column_of(alias_of(givers.back()), column.name);
            for (std::size_t choice = givers.size(); choice > 1; --choice) {
                value = sql("CASE WHEN {wins} THEN {own} ELSE {other} END",
                            {{"wins", tests[choice - 2]},
                             {"own", column_of(alias_of(givers[choice - 2]), column.name)},
                             {"other", value}});
            }
            values.push_back(aliased(value, column.name));
        }
    }
    return Sql::join(values, ",\n");
}

Sql MergedTracks::own_values() const {
    return Sql::join({sql("_tm_key"), winning_values(false)}, ",\n");
}

Sql MergedTracks::current() const {
    std::vector<Sql> keys;
    std::vector<Sql> joins;
    Sql only;
    for (std::size_t at = 0; at < tracks_.size(); ++at) {
        if (!tracks_[at].has_current) continue;
        keys.push_back(sql("SELECT _tm_key FROM {rows} AS v WHERE _tm_to IS NULL", {{"rows", tracks_[at].rows}}));
        joins.push_back(sql("LEFT JOIN {rows} AS {t} ON {t}._tm_key = k._tm_key AND {t}._tm_to IS NULL",
                            {{"rows", versions_of(at)}, {"t", alias_of(at)}}));
        only = sql("{rows} AS {t}", {{"rows", tracks_[at].rows}, {"t", alias_of(at)}});
    }
    if (keys.empty()) return select_all(stand_in(*dialect_, Columns{entity_key_column()} + columns_));
    const Sql values = winning_values(true);
    if (keys.size() == 1) {
        return sql("SELECT\n    {values}\nFROM {only}\nWHERE _tm_to IS NULL",
                   {{"values", Sql::join({sql("_tm_key"), values}, ",\n")}, {"only", only}});
    }
    return sql("SELECT\n    {values}\nFROM {keys} AS k\n{joins}",
               {{"values", Sql::join({sql("k._tm_key"), values}, ",\n")},
                {"keys", subquery(Sql::join(keys, "\nUNION DISTINCT\n"))},
                {"joins", Sql::join(joins, "\n")}});
}

// Each time at which any track starts or ends a version, with the start of every track's latest version by then.
// Joining on that start, and not on a range, keeps the work linear in a key's history.
Sql MergedTracks::points() const {
    std::vector<Sql> events;
    std::vector<Sql> starts;
    for (std::size_t at = 0; at < tracks_.size(); ++at) {
        events.push_back(sql(R"(
            SELECT _tm_key, _tm_from AS _tm_time, {track} AS _tm_track, _tm_opened AS _tm_loaded FROM {rows} AS v
            UNION ALL
            SELECT _tm_key, _tm_to, 0, _tm_closed FROM {rows} AS v WHERE _tm_to IS NOT NULL)",
                             {{"track", Sql::number(static_cast<std::int64_t>(at) + 1)}, {"rows", tracks_[at].rows}}));
        starts.push_back(
            sql("max(max(CASE WHEN _tm_track = {track} THEN _tm_time END)) OVER timeline AS {start}",
                {{"track", Sql::number(static_cast<std::int64_t>(at) + 1)}, {"start", numbered("_tm_start", at)}}));
    }
    return sql(R"(
        SELECT _tm_key, _tm_time, max(_tm_loaded) AS _tm_loaded,
            {starts}
        FROM {events} AS e
        GROUP BY _tm_key, _tm_time
        WINDOW timeline AS (PARTITION BY _tm_key ORDER BY _tm_time ROWS UNBOUNDED PRECEDING))",
               {{"starts", Sql::join(starts, ",\n")}, {"events", subquery(union_all(events))}});
}

// `_tm_deleted` is true where no track holds the key.
Sql MergedTracks::entries() const {
    if (tracks_.size() == 1) {
        const Versions versions = track_versions({}, tracks_.front().columns);
        const Sql own = union_all({version_entries(versions, tracks_.front().rows, Stamp::Loaded),
                                   deletion_entries(*dialect_, versions, tracks_.front().rows, Stamp::Loaded)});
        return sql("SELECT _tm_time, _tm_deleted, _tm_loaded,\n    {values}\nFROM {own} AS {t}",
                   {{"values", own_values()}, {"own", subquery(own)}, {"t", alias_of(0)}});
    }
    std::vector<Sql> joins;
    std::vector<Sql> absences;
    for (std::size_t at = 0; at < tracks_.size(); ++at) {
        joins.push_back(sql(R"(
            LEFT JOIN {rows} AS {t}
              ON {t}._tm_key = p._tm_key AND {t}._tm_from = p.{start} AND ({t}._tm_to IS NULL OR {t}._tm_to > p._tm_time))",
                            {{"rows", versions_of(at)}, {"t", alias_of(at)}, {"start", numbered("_tm_start", at)}}));
        absences.push_back(sql("{t}._tm_key IS NULL", {{"t", alias_of(at)}}));
    }
    return sql("SELECT p._tm_time, {deleted} AS _tm_deleted, p._tm_loaded,\n    {values}\nFROM {points} AS p\n{joins}",
               {{"deleted", all_of(absences)},
                {"values", Sql::join({sql("p._tm_key"), winning_values(false)}, ",\n")},
                {"points", subquery(points())},
                {"joins", Sql::join(joins, "\n")}});
}

Sql MergedTracks::changes() const {
    const Columns key{entity_key_column()};
    const Sql values = sql("SELECT {columns}, _tm_time, _tm_loaded, FALSE AS _tm_deleted\nFROM {entries} AS e",
                           {{"columns", listed(key + columns_)}, {"entries", subquery(entries())}});
    return changed_entries(*dialect_, subquery(values), key, columns_);
}

Sql MergedTracks::periods() const {
    if (tracks_.size() == 1 && tracks_.front().is_collapsed) {
        return sql(
            "SELECT _tm_from, _tm_to, _tm_opened,\n    {values}\nFROM {rows} AS {t}\nWHERE _tm_to IS DISTINCT FROM "
            "_tm_from",
            {{"values", own_values()}, {"rows", tracks_.front().rows}, {"t", alias_of(0)}});
    }
    const Columns key{entity_key_column()};
    return sql(
        "SELECT _tm_time AS _tm_from, _tm_until AS _tm_to, _tm_loaded AS _tm_opened, {columns}\nFROM {runs} AS "
        "r\nWHERE NOT _tm_deleted",
        {{"columns", listed(key + columns_)},
         {"runs", subquery(collapsed(*dialect_, subquery(entries()), key, columns_))}});
}

}  // namespace tidemark
