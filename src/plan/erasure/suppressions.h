#pragma once

#include <string>
#include <vector>

#include "plan/node_planner.h"

// What keeps erased keys out of later loads. The ledger has a hash of each key's text, with the expression that makes
// such a text of a row of the node.
namespace tidemark {

// The text of a key of one or more parts.
Sql key_text_of(const Dialect& dialect, const std::vector<Sql>& parts);
Sql key_text_of(const Dialect& dialect, const Columns& key);

// The expression under which an entity's keys are suppressed.
inline constexpr const char* entity_key_expression = "_tm_key";

// A condition that is false where `text` is an erased key of the entity. Empty if it has none, and none can come.
Sql is_unerased_key(const NodePlanner& planner, const Entity& entity, const Sql& text);

// The same on a row with those columns, for the node's own suppressions. A script also allows for later ones of `key`.
// It fails after any other.
Sql is_unerased_row(NodePlanner& planner, const Columns& columns, const Columns& key = {});

}  // namespace tidemark
