// DEFINE blocks with their settings, and the messages about them.
#include <cassert>

#include "project/block_syntax.h"
#include "target.h"

namespace tidemark {

void try_input(std::string_view input) {
    const auto file = std::make_shared<SourceFile>(SourceFile{"models/any.sql", std::string(input)});
    Diagnostics diagnostics;
    for (const WrittenBlock& block : split_blocks(file, diagnostics)) {
        assert(!block.is_broken || diagnostics.has_errors());
        assert(!block.query || input.find(block.query->text) != std::string_view::npos);
    }
    for (const Diagnostic& diagnostic : diagnostics.sorted()) {
        assert(diagnostic.span.offset <= input.size());
        assert(render(diagnostic).starts_with(file->path));
    }
}

}  // namespace tidemark
