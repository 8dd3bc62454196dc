#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace tidemark {

struct SourceFile {
    std::string path;  // From the project folder, as messages show it.
    std::string text;
};

// A range of bytes in a project file. `file` is null for a value that no file states.
struct Span {
    std::shared_ptr<const SourceFile> file;
    std::size_t offset = 0;
    std::size_t length = 0;
};

// Text from a project file, with the place where it stands.
struct Located {
    std::string text;
    Span span;

    // Where `length` bytes from `offset` of the text stand in the file. Exact where the file spells the text out,
    // and as near as quoting and folding allow elsewhere.
    [[nodiscard]] Span part(std::size_t offset, std::size_t length) const;
};

struct Diagnostic {
    enum class Severity { Warning, Error };
    Severity severity = Severity::Error;
    Span span;
    std::string message;
    std::string fix;
};

struct Position {
    int line = 0;    // From 1; 0 without a file.
    int column = 0;  // From 1, in characters.
};
Position position_of(const Span& span);

// "path:line:column: error: message", then the source line, and a caret line that ends in the fix.
std::string render(const Diagnostic& diagnostic);

// Collects the user's mistakes, so that one command reports them all.
class Diagnostics {
public:
    void error(Span span, std::string message, std::string fix = "");
    void warning(Span span, std::string message, std::string fix = "");

    [[nodiscard]] bool has_errors() const;
    // By file and position, without repeats.
    [[nodiscard]] std::vector<Diagnostic> sorted() const;

private:
    std::vector<Diagnostic> found_;
};

}  // namespace tidemark
