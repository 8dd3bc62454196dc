#include "run/build.h"

#include <fmt/core.h>

#include "plan/ledger_format.h"
#include "plan/script.h"
#include "run/preview.h"

namespace tidemark {
namespace {

constexpr std::chrono::seconds patience{60};

void begin_script(ScriptWriter& script, const Workspace& workspace, const Dialect& dialect, const std::string& purpose,
                  const std::vector<std::string>& locks) {
    script.comment(purpose + " Written by `tidemark build`.");
    script.statements(dialect.begin_session(workspace.project.warehouse.timezone));
    script.statements(dialect.take_locks(locks));
    script.read_clocks();
}

std::string recurring_script(const Workspace& workspace, const Dialect& dialect, const Node& node,
                             const LoadPlan& plan) {
    const std::vector<std::string> locks{node_id(node, workspace.project)};
    ScriptWriter script(dialect, ScriptWriter::Purpose::Running);
    begin_script(script, workspace, dialect, fmt::format("Loads {}.", node.name), locks);
    script.steps({refuse_other_formats(LedgerTables({workspace.project.warehouse.metadata_schema}))});
    script.steps(plan.announce);
    script.statements(dialect.begin_load(plan.pinned));
    script.steps(plan.load);
    script.statements({sql("COMMIT")});
    script.statements(dialect.release_locks(locks));
    return script.finish();
}

}  // namespace

Scripts build_scripts(const Workspace& workspace, Diagnostics& diagnostics) {
    const auto dialect = workspace.dialect(Runner::Client);
    std::vector<std::string> locks;
    for (const Node& node : workspace.graph.nodes) locks.push_back(node_id(node, workspace.project));

    ScriptWriter setup(*dialect, ScriptWriter::Purpose::Running);
    begin_script(setup, workspace, *dialect, "Creates or updates the project's objects, and loads nothing.", locks);
    setup.statements({sql("BEGIN")});
    setup.statements(each(workspace.schemas(), create_schema));
    const LedgerTables tables({workspace.project.warehouse.metadata_schema});
    setup.statements(create_ledger(tables, *dialect));
    setup.steps({refuse_other_formats(tables)});

    Scripts scripts;
    const auto take = [&](const Node& node, const LoadPlan& plan) {
        diagnostics.add(plan.problems);
        if (plan.problems.has_errors()) return;
        setup.comment(node.name);
        setup.steps(plan.deploy);
        setup.steps(plan.index);
        if (std::holds_alternative<ExtractedNode>(node.content) && !node.is_view()) {
            diagnostics.warning(node.span, fmt::format("no script can extract '{}'", node.name),
                                fmt::format("load it with `tidemark run {}` before the scripts", node.name));
            return;
        }
        const bool loads_nothing = node.is_written_outside() && node.block->tests.empty();
        if (node.is_hidden() || loads_nothing) return;
        scripts.recurring.push_back({fmt::format("recurring/{}/{}.sql", layer_name(node.layer()), node.name),
                                     recurring_script(workspace, *dialect, node, plan)});
    };
    preview(workspace, *dialect, select_nodes(workspace.graph, {}),
            {.request = {.is_for_scripts = true}, .patience = patience}, take);

    setup.statements({sql("COMMIT")});
    setup.statements(dialect->release_locks(locks));
    scripts.setup = {"setup.sql", setup.finish()};
    return scripts;
}

}  // namespace tidemark
