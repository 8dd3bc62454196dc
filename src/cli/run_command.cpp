#include "cli/commands.h"
#include "cli/load_options.h"
#include "cli/print_diagnostics.h"
#include "cli/run_output.h"

namespace tidemark {
namespace {

int work_on_nodes(const GlobalOptions& global, const LoadOptions& options, Work work) {
    RunOptions run = read_load_options(options);
    run.work = work;
    Diagnostics diagnostics;
    const auto workspace = open_workspace(global.folder, global.connection, diagnostics);
    if (diagnostics.has_errors()) return finish_with_diagnostics(diagnostics, global.format);
    const Selection selection = select_nodes(workspace->graph, options.nodes);
    workspace->check_sources(selection, diagnostics);
    if (diagnostics.has_errors()) return finish_with_diagnostics(diagnostics, global.format);
    print_diagnostics(diagnostics);
    return finish_run(workspace->graph, selection, run_nodes(*workspace, selection, run, print_progress),
                      global.format);
}

}  // namespace

int run_command(const GlobalOptions& global, const LoadOptions& options) {
    return work_on_nodes(global, options, Work::Load);
}

int deploy_command(const GlobalOptions& global, const LoadOptions& options) {
    return work_on_nodes(global, options, Work::Deploy);
}

}  // namespace tidemark
