#pragma once

#include <memory>

#include "cli/commands.h"
#include "engine/connection.h"

namespace tidemark {

// Writes one result to standard output.
class RowPrinter : public RowSink {
public:
    // Called once, also when there was no result.
    virtual void finish() = 0;
};

std::unique_ptr<RowPrinter> make_row_printer(Format format);

}  // namespace tidemark
