#pragma once

#include "cli/commands.h"
#include "project/diagnostics.h"

namespace tidemark {

// Writes each diagnostic to standard error. For a command that goes on to print a result of its own.
void print_diagnostics(const Diagnostics& diagnostics);

// The same as a command's whole result: in JSON format, standard output also gets
// {"status": "ok" or "failed", "diagnostics": [...]}. Gives the exit status.
int finish_with_diagnostics(const Diagnostics& diagnostics, Format format);

}  // namespace tidemark
