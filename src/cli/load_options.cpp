#include "cli/load_options.h"

#include <fmt/core.h>

#include <charconv>

namespace tidemark {
namespace {

std::optional<std::int64_t> whole_number(const std::string& text) {
    std::int64_t number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

Timestamp time_of(std::string_view option, const std::string& text) {
    if (const auto time = parse_timestamp(text)) return *time;
    throw UsageError(
        fmt::format("{} '{}' is not a time: write it as 2024-01-31 or '2024-01-31 10:00:00'", option, text));
}

std::optional<std::string> window_end(std::string_view option, const std::string& text) {
    if (text.empty()) return {};
    return whole_number(text) ? text : format_timestamp(time_of(option, text));
}

void check_window(const std::string& start, const std::string& end) {
    if (whole_number(start).has_value() != whole_number(end).has_value()) {
        throw UsageError("--batch-start and --batch-end must both be times, or both be whole numbers");
    }
    const bool in_order =
        whole_number(start) ? whole_number(start) < whole_number(end) : parse_timestamp(start) < parse_timestamp(end);
    if (!in_order) throw UsageError("--batch-start must be earlier than --batch-end");
}

}  // namespace

RunOptions read_load_options(const LoadOptions& options) {
    RunOptions run{
        .request = {options.full_refresh, options.allow_shrink, window_end("--batch-start", options.batch_start),
                    window_end("--batch-end", options.batch_end)},
        .discard_history = options.discard_history,
        .jobs = options.jobs,
        .patience =
            std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::duration<double>(options.lock_timeout))};
    if (!options.as_of.empty()) run.as_of = time_of("--as-of", options.as_of);
    if (run.request.batch_start && run.request.batch_end)
        check_window(*run.request.batch_start, *run.request.batch_end);
    if (run.request.has_window() && options.full_refresh)
        throw UsageError("--full-refresh reads everything, so it takes no --batch-start or --batch-end");
    return run;
}

}  // namespace tidemark
