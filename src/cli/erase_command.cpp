#include <fmt/core.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/load_options.h"
#include "cli/print_diagnostics.h"
#include "run/erase.h"

namespace tidemark {

int erase_command(const GlobalOptions& global, const LoadOptions& options, const std::string& node,
                  const std::vector<std::string>& keys) {
    cancel_on_signals();
    Diagnostics diagnostics;
    const auto workspace = open_workspace(global.folder, global.connection, diagnostics);
    if (diagnostics.has_errors()) return finish_with_diagnostics(diagnostics, global.format);
    print_diagnostics(diagnostics);

    const Erased erased =
        erase_keys(*workspace, node_named(workspace->graph, node), keys, read_load_options(options).patience);
    if (global.format == Format::Json) {
        Json nodes = Json::array();
        for (const auto& [name, rows] : erased.rows) nodes.push_back({{"name", name}, {"rows_erased", rows}});
        print(Json{{"status", "ok"}, {"nodes", nodes}, {"untraced", erased.untraced}});
        return exit_success;
    }
    for (const auto& [name, rows] : erased.rows) fmt::print("{}: {} erased\n", name, counted(rows, "row"));
    fmt::print("Later loads leave out {}. The next run recomputes what reads these nodes.\n",
               keys.size() == 1 ? "this key" : "these keys");
    if (!erased.untraced.empty()) fmt::print("\nNot erased, and to be looked at by hand:\n");
    for (const std::string& place : erased.untraced) fmt::print("  {}\n", place);
    return exit_success;
}

}  // namespace tidemark
