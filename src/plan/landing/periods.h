#pragma once

#include "plan/landing/feed.h"

// `_partition_time`, which the `changes` and `snapshots` landings add.
namespace tidemark {

Column period_column();

// The start of the period of a row's `partition_by` column or, without one, of the run time, in the session's zone.
Sql period_of_row(NodePlanner& planner, const Feed& feed);

// Reports source columns that have the name of one that the landing adds.
void refuse_own_names(NodePlanner& planner, const Feed& feed, const Columns& added);

}  // namespace tidemark
