#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

struct SourceFile {
    std::string path;  // From the project folder, as messages show it.
    std::string text;
    bool holds_secrets = false;  // Messages then show only the values that are known to be harmless.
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

// The text in single quotes, for a message. A long text is cut short, and what may be a password is `***`.
std::string in_quotes(const Located& value);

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
// The line that holds the start of `span`, without its line break. `span` must have a file.
Span line_of(const Span& span);
// The bytes of the file that `span` covers.
std::string_view text_of(const Span& span);

// "path:line:column: error: message", then the source line, and a caret line that ends in the fix.
// The last line has no line break.
std::string render(const Diagnostic& diagnostic);

// Collects the user's mistakes, so that one command reports them all.
class Diagnostics {
public:
    void error(Span span, std::string message, std::string fix = "");
    void warning(Span span, std::string message, std::string fix = "");

    void add(const Diagnostics& others);

    [[nodiscard]] bool has_errors() const;
    // Counts repeats, so a reader can tell whether a step found a mistake.
    [[nodiscard]] std::size_t error_count() const { return error_count_; }
    // By file and position, without repeats.
    [[nodiscard]] std::vector<Diagnostic> sorted() const;

private:
    std::vector<Diagnostic> found_;
    std::size_t error_count_ = 0;
};

}  // namespace tidemark
