#pragma once

#include "plan/entity/track_parts.h"

namespace tidemark {

// `E_desc`: the tall form of an entity, with one row for each change of an attribute or group in a track.
WantedView change_view(const Dialect& dialect, const Entity& entity, const TableName& name,
                       const std::vector<Giver>& givers);

}  // namespace tidemark
