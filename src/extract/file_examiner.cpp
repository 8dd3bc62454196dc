#include "extract/file_examiner.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tidemark {
namespace {

std::unique_ptr<Warehouse> open_in_memory() {
    // No file has an empty name, and a missing one that is only read stays in memory.
    return open_warehouse({.database = DuckDbSettings{}}, {.read_only = true});
}

// The rest of the line that has `lead` in it, or "".
std::string after(std::string_view report, std::string_view lead) {
    const std::size_t start = report.find(lead);
    if (start == std::string_view::npos) return "";
    report.remove_prefix(start + lead.size());
    return std::string(trim(report.substr(0, report.find('\n'))));
}

// "orders.csv, line 3", from DuckDB's report.
std::string place_in(std::string_view report, const std::vector<std::string>& paths) {
    std::string file = paths.size() == 1 ? paths.front() : after(report, "  file = ");
    if (file.empty()) file = "one of " + counted(std::ssize(paths), "file");
    const std::string line = after(report, "CSV Error on Line: ");
    return line.empty() ? file : file + ", line " + line;
}

}  // namespace

FileExaminer::FileExaminer(const FileOrigin& origin)
    : origin_(&origin), database_(open_in_memory()), connection_(database_->connect()) {}

std::vector<Row> FileExaminer::query(const Sql& query, const std::vector<std::string>& paths) {
    try {
        return connection_->query(query).rows;
    } catch (const DatabaseError& error) {
        explain(error.what(), paths);
    }
}

Columns FileExaminer::describe(const Sql& query, const std::vector<std::string>& paths) {
    try {
        return connection_->describe(query);
    } catch (const DatabaseError& error) {
        explain(error.what(), paths);
    }
}

Columns FileExaminer::describe(const Sql& query, const Located& written) {
    try {
        return connection_->describe(query);
    } catch (const DatabaseError& error) {
        throw SourceMistake(written.span, error.what(), "write it in DuckDB's SQL, over the files' own columns");
    }
}

void FileExaminer::refuse(const std::string& message, std::string fix) const {
    throw SourceMistake(origin_->glob.span, message, std::move(fix));
}

// DuckDB's own advice names its reader's options, which a project cannot set.
void FileExaminer::explain(std::string_view report, const std::vector<std::string>& paths) const {
    const auto says = [&](std::string_view words) { return lower(report).find(words) != std::string::npos; };
    const std::string place = place_in(report, paths);
    const std::string first_line(trim(report.substr(0, report.find('\n'))));
    if (const std::string counts = after(report, "Expected Number of Columns: "); !counts.empty()) {
        refuse(fmt::format("{}: the number of fields should be {}", place, replace_all(counts, " Found:", ", but is")),
               "mend the line; or set `skip` if lines stand above the header, or `delimiter` if it is another");
    }
    if (says("malformed json")) refuse(first_line, "mend the file; JSON's `encoding` is always utf-8");
    if (says("invalid unicode") || says(" encoded") || says("support the encoding")) {
        refuse(fmt::format("{}: the text cannot be read as {}", place,
                           origin_->encoding ? origin_->encoding->text : "utf-8"),
               "set `encoding` to the file's own: utf-8, utf-16 or latin-1");
    }
    if (says("unterminated quote")) {
        refuse(place + ": a quoted field does not end at a delimiter",
               "close the quote, and double each quote inside the field; or set `delimiter`");
    }
    if (says("state machine reached an invalid state")) {
        refuse(place + ": lines end in more than one way, or a quote is out of place",
               "save the file with one kind of line ending");
    }
    const std::string limit = after(report, "Maximum line size of ");
    if (!limit.empty())
        refuse(place + ": a line is longer than 2,000,000 bytes", "look for a quote that is not closed");
    refuse(fmt::format("cannot read {}: {}", place, first_line), "mend the file, or set `format` if it is another");
}

std::string literal_glob(std::string_view path) {
    std::string glob;
    for (const char character : path) {
        const bool special = character == '*' || character == '?' || character == '[';
        glob += special ? std::string{'[', character, ']'} : std::string{character};
    }
    return glob;
}

Sql path_list(const std::vector<std::string>& paths) {
    const auto globs = each(paths, [](const std::string& path) { return Sql::literal(literal_glob(path)); });
    return sql("[{globs}]", {{"globs", commas(globs)}});
}

}  // namespace tidemark
