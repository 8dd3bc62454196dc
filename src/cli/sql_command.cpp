#include <iostream>
#include <sstream>

#include "base/process.h"
#include "cli/commands.h"
#include "cli/print_diagnostics.h"
#include "cli/row_printer.h"
#include "engine/warehouse.h"
#include "project/project.h"

namespace tidemark {
namespace {

constexpr std::chrono::seconds file_patience{60};

std::shared_ptr<const SourceFile> read_script(const std::string& statements) {
    if (statements != "-") return std::make_shared<SourceFile>(SourceFile{"<statements>", statements});
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::ostringstream input;
    input << std::cin.rdbuf();
    std::string text = input.str();
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return std::make_shared<SourceFile>(SourceFile{"<stdin>", std::move(text)});
}

}  // namespace

int sql_command(const GlobalOptions& global, const std::string& statements) {
    Diagnostics diagnostics;
    const std::optional<ConnectionSettings> settings = read_warehouse(global.folder, global.connection, diagnostics);
    if (!settings || diagnostics.has_errors()) return finish_with_diagnostics(diagnostics, global.format);
    print_diagnostics(diagnostics);

    const auto script = read_script(statements);
    cancel_on_signals();
    const auto warehouse = open_warehouse(*settings, {.patience = file_patience});
    const auto connection = warehouse->connect();
    const auto printer = make_row_printer(global.format);
    try {
        connection->run_script(script->text, *printer);
    } catch (const DatabaseError& error) {
        Diagnostics refusal;
        refusal.error({script, error.offset().value_or(0), 1}, error.what());
        print_diagnostics(refusal);
        return exit_failure;
    }
    printer->finish();
    return exit_success;
}

}  // namespace tidemark
