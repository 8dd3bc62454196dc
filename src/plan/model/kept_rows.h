#pragma once

#include "plan/model/model_target.h"

// Some strategies keep rows that the query no longer gives. Those are history too, though they have no periods.
namespace tidemark {

// What a node's track record has as its field if the node keeps such rows.
inline constexpr const char* kept_rows_field = "kept rows";

bool keeps_rows(const Node& node);

// Refuses a change of strategy if it would drop stored rows that the query cannot give again.
void refuse_loss_of_kept_rows(NodePlanner& planner, const Source& query, const Strategy& strategy);

}  // namespace tidemark
