#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"
#include "base/time.h"
#include "project/extracted_table.h"
#include "sql/type.h"

// What planning needs to know of tables outside the warehouse.
namespace tidemark {

// The user's settings do not fit the source, or a file cannot be read as it is.
class SourceMistake : public Failure {
public:
    SourceMistake(Span place, const std::string& message, std::string fix)
        : Failure(message), place_(std::move(place)), fix_(std::move(fix)) {}
    [[nodiscard]] const Span& place() const { return place_; }
    [[nodiscard]] const std::string& fix() const { return fix_; }

private:
    Span place_;
    std::string fix_;
};

// The source does not answer, or its connection broke. Trying again may help.
class SourceLost : public Failure {
public:
    using Failure::Failure;
};

// As of the snapshot that all of a run's reads of one database share.
struct SourceClocks {
    Timestamp clock;                   // UTC, just after the snapshot was taken.
    Timestamp safe_clock;              // UTC.
    Timestamp local_safe_clock;        // The same in the server's default zone, in which it stamps times without one.
    std::optional<std::string> doubt;  // Why open transactions may be hidden.
    bool quiet = false;                // Whether no other transaction was open when the snapshot was taken.
};

struct OutsideShape {
    // After `columns` and `exclude`, with the names and types that the warehouse is to have.
    Columns columns;
    // Of those, the ones whose values the settings convert or compute.
    std::vector<std::string> altered{};
    // The source's columns that the settings leave out.
    std::vector<std::string> left_out{};
    // The source's own primary key, by the names in `columns`. Empty unless all of it is there, unaltered.
    std::vector<std::string> key{};
};

struct FileStamp {
    std::string path;   // As the glob gave it.
    std::string stamp;  // Its size and its time of modification.
    auto operator<=>(const FileStamp&) const = default;
};

struct FileRows {
    OutsideShape shape;
    // A query in DuckDB's dialect of the files' rows after `where`: the columns, then the file's path as `_tm_file`.
    // Its types are those of `shape` where the warehouse is DuckDB. It needs nothing but DuckDB itself.
    Sql query;
};

// Nothing here reads a database's rows. Each throws SourceMistake or SourceLost, and may be called from any thread.
class Outside {
public:
    virtual ~Outside() = default;

    virtual OutsideShape describe(const ExtractedTable& table) = 0;
    virtual SourceClocks clocks(const ExtractedTable& table) = 0;

    // The matches by name, or the last one if only the latest is wanted. Having none is a mistake.
    virtual std::vector<FileStamp> list_files(const ExtractedTable& table) = 0;
    // `stored` are the columns that earlier files gave, so that what is text there is read as text here.
    virtual FileRows describe_files(const ExtractedTable& table, const std::vector<std::string>& paths,
                                    const Columns& stored) = 0;
    // For a table that stays in place: the columns alone, from whatever files match whenever it is read.
    virtual FileRows describe_file_view(const ExtractedTable& table) = 0;
};

}  // namespace tidemark
