#include "cli/print_diagnostics.h"

#include <iostream>

#include "cli/json.h"

#include "base/text.h"

namespace tidemark {
namespace {

Json as_json(const Diagnostic& diagnostic) {
    const Position position = position_of(diagnostic.span);
    const bool placed = diagnostic.span.file != nullptr;
    return {{"severity", diagnostic.severity == Diagnostic::Severity::Error ? "error" : "warning"},
            {"file", placed ? Json(diagnostic.span.file->path) : Json()},
            {"line", placed ? Json(position.line) : Json()},
            {"column", placed ? Json(position.column) : Json()},
            {"message", diagnostic.message},
            {"fix", diagnostic.fix}};
}

}  // namespace

void print_diagnostics(const Diagnostics& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics.sorted()) std::cerr << trim(render(diagnostic)) << '\n';
}

int finish_with_diagnostics(const Diagnostics& diagnostics, Format format) {
    print_diagnostics(diagnostics);
    if (format == Format::Json) {
        Json found = Json::array();
        for (const Diagnostic& diagnostic : diagnostics.sorted()) found.push_back(as_json(diagnostic));
        const Json report = {{"status", diagnostics.has_errors() ? "failed" : "ok"}, {"diagnostics", found}};
        print(report);
    }
    return diagnostics.has_errors() ? exit_mistake : exit_success;
}

}  // namespace tidemark
