#include "cli/run_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "cli/json.h"

namespace tidemark {
namespace {

struct Line {
    const Node* node;
    const NodeResult* result;
};

std::string_view name_of(Outcome outcome) {
    constexpr std::array<std::string_view, 4> names{"loaded", "unchanged", "failed", "skipped"};
    return names.at(static_cast<std::size_t>(outcome));
}

std::string full_reason(const NodeResult& result) {
    std::vector<std::string> parts;
    if (!result.reason.empty()) parts.push_back(result.reason);
    for (const Diagnostic& problem : result.problems) {
        if (problem.severity != Diagnostic::Severity::Error) continue;
        parts.push_back(problem.fix.empty() ? problem.message : problem.message + "; " + problem.fix);
    }
    parts.insert(parts.end(), result.notes.begin(), result.notes.end());
    return join(parts, "; ");
}

void print_json(const std::vector<Line>& lines, const std::vector<std::string>& notes, bool failed) {
    Json nodes = Json::array();
    for (const auto& [node, result] : lines) {
        nodes.push_back({{"name", node->name},
                         {"status", name_of(result->outcome)},
                         {"rows_written", result->rows.total()},
                         {"rows_inserted", result->rows.inserted},
                         {"rows_updated", result->rows.updated},
                         {"rows_deleted", result->rows.deleted},
                         {"seconds", std::round(result->seconds * 1000) / 1000},
                         {"reason", full_reason(*result)}});
    }
    print(Json{{"status", failed ? "failed" : "ok"}, {"nodes", nodes}, {"notes", notes}});
}

void print_table(const std::vector<Line>& lines) {
    if (lines.empty()) {
        fmt::print("The project has no nodes yet.\n");
        return;
    }
    std::size_t width = 4;
    for (const Line& line : lines) width = std::max(width, line.node->name.size());
    constexpr std::string_view layout = "{:<{}}  {:<9}  {:>9}  {:>9}  {:>9}  {:>7}\n";
    fmt::print(layout, "node", width, "result", "inserted", "updated", "deleted", "seconds");
    for (const auto& [node, result] : lines) {
        fmt::print(layout, node->name, width, name_of(result->outcome), result->rows.inserted, result->rows.updated,
                   result->rows.deleted, fmt::format("{:.2f}", result->seconds));
    }
}

}  // namespace

void print_progress(const Node& node, const NodeResult& result) {
    for (const Diagnostic& problem : result.problems) fmt::print(stderr, "{}\n", render(problem));
    if (result.outcome == Outcome::Failed) {
        fmt::print(stderr, "error: {} failed{}{}\n", node.name, result.reason.empty() ? "" : ": ", result.reason);
    } else if (!node.is_hidden()) {
        const std::string rows =
            result.outcome == Outcome::Loaded ? ", " + counted(result.rows.total(), "row") + " written" : "";
        fmt::print(stderr, "{}: {}{}{}\n", node.name, name_of(result.outcome), rows,
                   result.succeeded() ? "" : ", since " + result.reason);
    }
    for (const std::string& note : result.notes) fmt::print(stderr, "note: {}\n", note);
}

int finish_run(const Graph& graph, const Selection& selection, const std::vector<NodeResult>& results, Format format) {
    std::vector<Line> lines;
    std::vector<std::string> notes;
    bool failed = false;
    for (std::size_t at = 0; at < results.size(); ++at) {
        if (!selection.included[at]) continue;
        const bool node_failed = results[at].outcome == Outcome::Failed;
        failed = failed || node_failed;
        if (!graph.nodes[at].is_hidden() || node_failed) lines.push_back({&graph.nodes[at], &results[at]});
        notes.insert(notes.end(), results[at].notes.begin(), results[at].notes.end());
    }
    if (format == Format::Json) {
        print_json(lines, notes, failed);
    } else {
        print_table(lines);
    }
    return failed ? exit_failure : exit_success;
}

}  // namespace tidemark
