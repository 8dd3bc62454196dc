#include "extract/csv_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/text.h"

namespace tidemark {
namespace {

// A row of the file, which a quoted field may spread over several lines.
struct Record {
    std::vector<std::string> fields{""};
    bool has_stray_quote = false;

    [[nodiscard]] std::size_t filled() const {
        return std::ranges::count_if(fields, [](const std::string& field) { return !trim(field).empty(); });
    }
    // Up to the last field that has something in it.
    [[nodiscard]] std::size_t used() const {
        std::size_t count = fields.size();
        while (count > 0 && trim(fields[count - 1]).empty()) --count;
        return count;
    }
};
using Records = std::span<const Record>;

// Adds a line to `record`, and tells whether it ends inside quotes.
bool read_line(std::string_view line, std::string_view delimiter, bool quoted, Record& record) {
    while (!line.empty()) {
        std::string& field = record.fields.back();
        std::size_t taken = 1;
        if (quoted && line.starts_with("\"\"")) {
            field += '"';
            taken = 2;
        } else if (line.front() == '"' && (quoted || trim(field).empty())) {
            quoted = !quoted;
        } else if (!quoted && line.starts_with(delimiter)) {
            record.fields.emplace_back();
            taken = delimiter.size();
        } else {
            record.has_stray_quote |= line.front() == '"';
            field += line.front();
        }
        line.remove_prefix(taken);
    }
    return quoted;
}

std::vector<Record> split_records(const std::vector<std::string>& lines, std::string_view delimiter) {
    std::vector<Record> records;
    bool quoted = false;
    for (const std::string& line : lines) {
        if (quoted) {
            records.back().fields.back() += ' ';
        } else {
            records.emplace_back();
        }
        quoted = read_line(line, delimiter, quoted, records.back());
    }
    return records;
}

// The commonest number of fields among records that have several, or 1.
std::size_t usual_width(Records records) {
    std::map<std::size_t, int> counts{{1, 0}};
    for (const Record& record : records) {
        if (record.fields.size() > 1 && record.filled() > 0) ++counts[record.fields.size()];
    }
    return std::max_element(counts.rbegin(), counts.rend(), [](auto a, auto b) { return a.second < b.second; })->first;
}

// How well a delimiter explains the records: 0 if only a few values happen to hold it.
std::size_t fit_of(std::vector<Record> records) {
    std::erase_if(records, [](const Record& record) { return record.filled() == 0; });
    const std::size_t width = usual_width(records);
    if (width == 1) return 0;
    const auto is_split = [](const Record& record) { return record.fields.size() > 1; };
    const auto first = std::ranges::find_if(records, is_split);
    if (first != records.begin() && std::count_if(first, records.end(), is_split) * 2 <= records.end() - first)
        return 0;
    std::size_t fit = 0;
    for (const Record& record : records) {
        if (record.fields.size() == width) fit += record.has_stray_quote ? 1 : 2;
    }
    return fit;
}

std::string shown(const std::string& delimiter) {
    return delimiter == "\t" ? "a tab" : "'" + delimiter + "'";
}

// In `a, b, c` the blank belongs to the delimiter, if it follows every one.
std::string with_its_blank(const std::string& delimiter, const std::vector<std::string>& lines) {
    const auto width = [](const Record& record) { return record.fields.size(); };
    const bool always =
        std::ranges::equal(split_records(lines, delimiter), split_records(lines, delimiter + " "), {}, width, width);
    return always ? delimiter + " " : delimiter;
}

std::string find_delimiter(const FileExaminer& examiner, const std::string& path, FileFormat format,
                           const std::vector<std::string>& lines) {
    const bool says_tabs = format == FileFormat::Tsv;
    std::multimap<std::size_t, std::string, std::greater<>> by_fit;
    for (const std::string delimiter : {"\t", ",", ";", "|"}) {
        const std::vector<Record> records = split_records(lines, delimiter);
        const std::size_t fit = fit_of(records);
        if (says_tabs && delimiter == "\t" && fit > 0) return delimiter;
        by_fit.emplace(fit, delimiter);
    }
    const auto& [fit, best] = *by_fit.begin();
    const auto& [next_fit, next] = *std::next(by_fit.begin());
    if (fit == 0) return says_tabs ? "\t" : ",";
    if (fit == next_fit) {
        examiner.refuse(fmt::format("{}: fields may be separated by {} or by {}", path, shown(best), shown(next)),
                        "say which with `delimiter`");
    }
    return with_its_blank(best, lines);
}

// A number or a date, rather than a name.
bool is_value(std::string_view field) {
    field = trim(field);
    return field.find_first_of("0123456789") != std::string_view::npos &&
           field.find_first_not_of("0123456789+-.,/: ") == std::string_view::npos;
}

bool has_value(const Record& record) {
    return std::ranges::any_of(record.fields, is_value);
}

// How many of the records are titles, notes and empty rows above the table.
std::size_t count_titles(Records records) {
    std::size_t width = 0;
    const std::size_t usual = usual_width(records);
    for (const Record& record : records) {
        if (record.fields.size() >= usual) width = std::max(width, std::min(record.used(), usual));
    }
    std::size_t count = 0;
    for (std::size_t at = 0; at < records.size() && records[at].used() < width; ++at) {
        const Record& record = records[at];
        // A row of several cells may be a header that lacks names, unless an empty row sets it apart from a header.
        const bool is_gap =
            record.used() == 0 && at + 1 < records.size() && records[at + 1].used() > 0 && !has_value(records[at + 1]);
        const bool is_note = record.used() <= 1 || (record.fields.size() * 2 <= width);
        if (is_gap || (count == at && is_note)) count = at + 1;
    }
    return count;
}

// A column of text whose values hold a delimiter looks like a table under a title.
void check_titles(const FileExaminer& examiner, const std::string& path, Records titles, Records table) {
    if (titles.empty() || titles.back().used() == 0 || std::ranges::any_of(table.subspan(1), has_value)) return;
    if (table.size() > titles.size() && table.front().used() > 2) return;
    examiner.refuse(fmt::format("{}: '{}' may be a title or the header", path, titles.back().fields.front()),
                    fmt::format("set `skip: {}` for a title; for a single column, set `delimiter` to a character "
                                "that the file lacks",
                                titles.size()));
}

void check_header(const FileExaminer& examiner, const std::string& path, const Record& header) {
    const auto value = std::ranges::find_if(header.fields, is_value);
    if (value == header.fields.end()) return;
    examiner.refuse(fmt::format("{}: the first row has '{}', so it may be data or the header", path, *value),
                    "set `header: true` or `header: false`, or `skip` to the number of lines above the header");
}

// A row of headings over groups of columns has gaps, and the names stand between it and the values.
void check_headings(const FileExaminer& examiner, const std::string& path, Records table, std::size_t rows_above) {
    if (table.size() < 3 || table[0].filled() + 1 >= table[1].filled() || has_value(table[1]) || !has_value(table[2]))
        return;
    examiner.refuse(fmt::format("{}: the header may be line {} or line {}", path, rows_above + 1, rows_above + 2),
                    fmt::format("set `skip` to {} or {}", rows_above, rows_above + 1));
}

std::vector<std::string> names_of(Records table, bool has_header) {
    std::vector<std::string> names = table.front().fields;
    if (!has_header) return std::vector<std::string>(names.size());
    // Rows may lack the header's trailing empty fields.
    names.resize(std::max(table.front().used(), std::min(names.size(), usual_width(table.subspan(1)))));
    for (std::string& name : names) name = std::string(trim(name));
    return names;
}

// What Excel's `sep=;` names, or "".
std::string announced_delimiter(std::string_view line) {
    constexpr std::string_view lead = "sep=";
    if (line.starts_with('"')) line.remove_prefix(1);
    return lower(line).starts_with(lead) ? std::string(line.substr(lead.size(), 1)) : "";
}

}  // namespace

CsvLayout find_layout(const FileExaminer& examiner, const std::string& path, FileFormat format,
                      std::vector<std::string> lines) {
    const FileOrigin& origin = examiner.origin();
    CsvLayout layout{.delimiter = lines.empty() ? "" : announced_delimiter(lines.front()),
                     .has_header = origin.has_header.value_or(true)};
    layout.rows_above = std::max(origin.skipped_lines.value_or(0), layout.delimiter.empty() ? 0 : 1);
    lines.erase(lines.begin(), lines.begin() + std::min<std::ptrdiff_t>(std::ssize(lines), layout.rows_above));
    if (origin.delimiter) layout.delimiter = origin.delimiter->text;
    if (layout.delimiter.empty()) layout.delimiter = find_delimiter(examiner, path, format, lines);

    const std::vector<Record> records = split_records(lines, layout.delimiter);
    const bool seeks_titles = layout.has_header && !origin.skipped_lines;
    std::size_t start = seeks_titles ? count_titles(records) : 0;
    while (start < records.size() && records[start].filled() == 0) ++start;
    if (start == records.size()) return layout;

    const Records table = Records(records).subspan(start);
    if (seeks_titles) check_titles(examiner, path, Records(records).first(start), table);
    if (!origin.has_header) check_header(examiner, path, table.front());
    layout.rows_above += start;
    if (seeks_titles) check_headings(examiner, path, table, layout.rows_above);
    layout.names = names_of(table, layout.has_header);
    Record first;
    layout.begins_with_wrapped_cell = read_line(lines.front(), layout.delimiter, false, first);
    return layout;
}

}  // namespace tidemark
