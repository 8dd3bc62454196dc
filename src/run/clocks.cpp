#include "run/clocks.h"

#include <fmt/core.h>

namespace tidemark {

Clocks read_clocks(Connection& connection, const Dialect& dialect, std::optional<Timestamp> as_of) {
    const Row row = connection.query(dialect.read_clocks()).rows.at(0);
    const Timestamp clock = parse_timestamp(row[0].value()).value();
    if (as_of > clock) {
        throw UsageError(fmt::format("--as-of {} is in the future: the time is {} UTC", format_timestamp(*as_of),
                                     format_timestamp(clock)));
    }
    return {as_of.value_or(clock), clock, parse_timestamp(row[1].value()).value(), row[2]};
}

}  // namespace tidemark
