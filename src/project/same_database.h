#pragma once

#include "project/connection_settings.h"

namespace tidemark {

// Whether two connections name one database, as far as their settings tell. Users and schemas may differ.
bool same_database(const ConnectionSettings& left, const ConnectionSettings& right);

}  // namespace tidemark
