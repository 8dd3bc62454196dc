#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/run_output.h"
#include "cli/with_run.h"

namespace tidemark {
namespace {

std::string_view finding(const NodeResult& result, bool repairs) {
    if (!result.succeeded()) return result.outcome == Outcome::Failed ? "failed" : "skipped";
    if (result.rows.total() == 0) return "same";
    return repairs ? "repaired" : "different";
}

void print_finding(const Node& node, const NodeResult& result, bool repairs) {
    const RowCounts& rows = result.rows;
    fmt::print("{}: {}", node.name, finding(result, repairs));
    if (rows.total() > 0)
        fmt::print(" ({} to insert, {} to update, {} to delete)", counted(rows.inserted, "row"), rows.updated,
                   rows.deleted);
    if (!result.keys.empty()) fmt::print("\n  such as: {}", join(result.keys, ", "));
    fmt::print("\n");
}

}  // namespace

int verify_command(const GlobalOptions& global, const LoadOptions& options, bool repairs) {
    const auto adjust = [&](RunOptions& run) {
        run.work = repairs ? Work::Load : Work::Rehearse;
        run.request.full_refresh = true;
        run.request.lists_keys = true;
        run.request.allow_shrink = run.request.allow_shrink || !repairs;
    };
    const auto report_trouble = [](const Node& node, const NodeResult& result) {
        if (!result.succeeded()) print_progress(node, result);
    };
    return with_run(global, options, adjust, report_trouble, [&](const std::vector<ShownResult>& results) {
        Json nodes = Json::array();
        bool is_sound = true;
        for (const auto& [node, result] : results) {
            is_sound = is_sound && result->succeeded() && (repairs || result->rows.total() == 0);
            nodes.push_back({{"name", node->name},
                             {"status", finding(*result, repairs)},
                             {"rows_to_insert", result->rows.inserted},
                             {"rows_to_update", result->rows.updated},
                             {"rows_to_delete", result->rows.deleted},
                             {"keys", result->keys},
                             {"reason", result->succeeded() ? "" : full_reason(*result)}});
            if (global.format == Format::Text) print_finding(*node, *result, repairs);
        }
        if (global.format == Format::Json) print(Json{{"status", is_sound ? "ok" : "failed"}, {"nodes", nodes}});
        return is_sound ? exit_success : exit_failure;
    });
}

}  // namespace tidemark
