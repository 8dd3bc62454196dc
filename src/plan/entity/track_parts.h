#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/entity/merged_tracks.h"
#include "plan/entity/tracks.h"

namespace tidemark {

// The columns of each track's table, once deployed.
using StoredColumns = std::map<TableName, Columns>;

// The columns that a view wants, by the ledger's name for their field.
using WantedFields = std::map<std::string, Column>;

struct Giver {
    TrackPart part;
    std::string origin;  // Tells the mapped table and its group from others.
};

// The tracks that give any of the fields: the live ones in the mapping's order, then what is left of former ones.
std::vector<Giver> givers_of(const NodePlanner& planner, const EntityTracks& tracks, const StoredColumns& stored,
                             const WantedFields& wanted);

}  // namespace tidemark
