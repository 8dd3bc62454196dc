#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "engine/connection.h"
#include "sql/dialect.h"

namespace tidemark {

struct Clocks {
    Timestamp run_time;
    Timestamp clock;
    Timestamp safe_clock;
    std::optional<std::string> doubt;  // Why open transactions may be hidden.
};

// To be read before any load takes its snapshot: a writer that committed between the two would be missed. Throws
// UsageError if `as_of` is in the future.
Clocks read_clocks(Connection& connection, const Dialect& dialect, std::optional<Timestamp> as_of);

}  // namespace tidemark
