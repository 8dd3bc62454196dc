// Times and intervals: whatever is read must be written in a form that reads as the same.
#include <cassert>

#include "base/time.h"
#include "target.h"

namespace tidemark {

void try_input(std::string_view input) {
    if (const auto time = parse_timestamp(input)) assert(parse_timestamp(format_timestamp(*time)) == time);
    if (const auto interval = parse_interval(input)) {
        const Interval again = parse_interval(format_interval(*interval)).value();
        assert(again.amount == interval->amount && again.unit == interval->unit);
        assert(approximate_length(again).count() >= 0);
    }
}

}  // namespace tidemark
