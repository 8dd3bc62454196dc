#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "project/diagnostics.h"

// What yaml-cpp does not tell, found by looking at the text around the position that it gives.
namespace tidemark {

// The offset of the quote that ends the scalar which starts at `open`, or npos.
std::size_t closing_quote(std::string_view text, std::size_t open);

// Where the scalar `value` is written, without its anchor, tag, quotes or block header. `rest` starts at the node.
// Nothing if its quote is never closed, which yaml-cpp lets pass.
std::optional<Span> scalar_span(const Span& rest, std::string_view value);

bool colon_follows(const Span& key);

// Reports the parser's `complaint` at the file's byte `offset`, with the likely cause.
void report_syntax_error(const Span& range, std::string_view parsed, std::size_t offset, const std::string& complaint,
                         Diagnostics& diagnostics);

}  // namespace tidemark
