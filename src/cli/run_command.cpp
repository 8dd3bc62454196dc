#include "cli/commands.h"
#include "cli/with_run.h"

namespace tidemark {
namespace {

int work_on_nodes(const GlobalOptions& global, const LoadOptions& options, Work work) {
    std::vector<std::string> notes;
    const auto listen = [&](const Node& node, const NodeResult& result) {
        print_progress(node, result);
        notes.insert(notes.end(), result.notes.begin(), result.notes.end());
    };
    return with_run(
        global, options, [&](RunOptions& run) { run.work = work; }, listen,
        [&](const std::vector<ShownResult>& results) { return finish_run(results, notes, global.format); });
}

}  // namespace

int run_command(const GlobalOptions& global, const LoadOptions& options) {
    return work_on_nodes(global, options, Work::Load);
}

int deploy_command(const GlobalOptions& global, const LoadOptions& options) {
    return work_on_nodes(global, options, Work::Deploy);
}

}  // namespace tidemark
