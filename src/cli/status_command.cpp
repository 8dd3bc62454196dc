#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/print_diagnostics.h"
#include "cli/text_table.h"
#include "run/status.h"

namespace tidemark {
namespace {

std::optional<Timestamp> oldest_allowed(const std::string& max_age) {
    if (max_age.empty()) return {};
    const std::optional<Interval> age = parse_interval(max_age);
    if (!age)
        throw UsageError(
            fmt::format("--max-age '{}' is not a length of time: write it as '90 minutes' or '1 day'", max_age));
    return clock_now() - approximate_length(*age);
}

std::string to_the_second(Timestamp time) {
    return format_timestamp(std::chrono::floor<std::chrono::seconds>(time));
}

std::string watermark_of(const NodeStatus& status) {
    std::vector<std::string> marks;
    for (const auto& [source, mark] : status.watermarks)
        marks.push_back(status.watermarks.size() == 1 ? mark : fmt::format("{}: {}", source, mark));
    return join(marks, ", ");
}

std::string result_of(const NodeStatus& status) {
    if (status.node == nullptr) return "removed";
    return status.runs.empty() ? "never run" : status.runs.back().result;
}

Json as_json(const NodeStatus& status, bool is_stale) {
    const RunRecord* last = status.runs.empty() ? nullptr : &status.runs.back();
    return {{"name", status.name},
            {"status", result_of(status)},
            {"last_run", last == nullptr ? Json() : Json(format_timestamp(last->started_at))},
            {"last_success", status.last_success ? Json(format_timestamp(*status.last_success)) : Json()},
            {"rows_written", last == nullptr ? Json() : Json(last->rows.total())},
            {"watermark", status.watermarks.empty() ? Json() : Json(watermark_of(status))},
            {"reason", last == nullptr ? "" : last->reason},
            {"stale", is_stale}};
}

}  // namespace

int status_command(const GlobalOptions& global, const std::string& max_age) {
    const std::optional<Timestamp> limit = oldest_allowed(max_age);
    Diagnostics diagnostics;
    const auto workspace = open_workspace(global.folder, global.connection, diagnostics);
    if (diagnostics.has_errors()) return finish_with_diagnostics(diagnostics, global.format);

    Json nodes = Json::array();
    std::vector<std::vector<std::string>> table{{"node", "last run (UTC)", "result", "rows", "watermark"}};
    std::vector<std::string> stale;
    for (const NodeStatus& status : read_status(*workspace, 1)) {
        // A table that others write has no load of its own, least of all from scripts.
        const bool is_stale =
            limit && status.node != nullptr && !status.node->is_written_outside() && status.last_success < limit;
        if (is_stale) stale.push_back(status.name);
        nodes.push_back(as_json(status, is_stale));
        const bool has_run = !status.runs.empty();
        table.push_back({status.name, has_run ? to_the_second(status.runs.back().started_at) : "", result_of(status),
                         has_run ? std::to_string(status.runs.back().rows.total()) : "", watermark_of(status)});
    }
    if (global.format == Format::Json) {
        print(Json{{"status", stale.empty() ? "ok" : "failed"}, {"nodes", nodes}});
    } else {
        print_table(table, {3});
    }
    if (stale.empty()) return exit_success;
    fmt::print(stderr, "error: stale, with no successful load in the last {}: {}\n", max_age, join(stale, ", "));
    return exit_failure;
}

}  // namespace tidemark
