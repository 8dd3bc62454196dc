#pragma once

#include <memory>

#include "engine/connection.h"

namespace tidemark {

// If TIDEMARK_TRACE is set, a connection that also writes each statement and its time to standard error. Else `inner`.
std::unique_ptr<Connection> traced(std::unique_ptr<Connection> inner);

}  // namespace tidemark
