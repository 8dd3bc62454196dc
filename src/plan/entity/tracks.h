#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/node_planner.h"
#include "plan/writers/history/versions.h"

namespace tidemark {

// The attributes of one mapped table that share a strategy, a `where` and a time, or one of its relationships.
// Each track is stored wide, in a table of its own.
struct Track {
    const MappedTable* table = nullptr;
    Ingestion ingestion = Ingestion::Full;
    std::optional<Located> where;  // Besides the table's.
    std::optional<Located> time;
    std::vector<const MappedField*> fields{};
    const MappedRelationship* relationship = nullptr;
    TableName storage{};

    // What the ledger calls the things that it holds.
    [[nodiscard]] std::vector<std::string> field_names() const;
};

// Fields that a stored track no longer gets. Their history up to that change stays in the views.
struct FormerFields {
    TableName storage;
    std::vector<std::string> fields;
};

struct EntityTracks {
    std::vector<Track> live;
    std::vector<FormerFields> former;
};

// Finds each track's table among those stored, so that history follows a track through edits of its mapping. Refuses
// a changed key, and records the result in the ledger.
EntityTracks arrange_tracks(NodePlanner& planner, const Entity& entity);

// A digest of the track's strategy, filters and time.
std::string rules_of(const Track& track);

std::string relationship_field_name(const std::string& relationship);
Column field_column(const Field& field, const Dialect& dialect);
Column targets_column();
Versions track_versions(const TableName& storage, const Columns& values);

}  // namespace tidemark
