#include "extract/file_readings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "extract/file_spellings.h"
#include "extract/file_types.h"

namespace tidemark {
namespace {

constexpr int rows_previewed = 1000;
constexpr int lone_scale = 3;

bool has(Evidence evidence, Evidence any) {
    return (evidence & any) != 0;
}

Evidence readings_left(Evidence evidence) {
    return ~evidence & reading::all;
}

// Joins the evidence of `rows` to what is `known` of each field.
void gather(FileExaminer& examiner, const FilePart& part, const Sql& rows, std::vector<Evidence>& known) {
    std::vector<Sql> totals;
    for (std::size_t at = 0; at < known.size(); ++at) {
        const FileField& field = part.fields[at];
        const bool is_text = readings_left(known[at]) == 0 && has(known[at], seen::value) && field.json.empty();
        totals.push_back(
            is_text ? sql("count({text}) * 0", {{"text", field.text}})
                    : sql("bit_or({evidence})", {{"evidence", evidence_of(field, examiner.origin(), known[at])}}));
    }
    const Sql query = sql("SELECT {totals} FROM ({rows})", {{"totals", commas(totals)}, {"rows", rows}});
    const Row found = examiner.query(query, part.paths).front();
    for (std::size_t at = 0; at < known.size(); ++at) known[at] |= std::stoll(found[at].value_or("0"));
}

// Settles the reading of each field of one part.
class Judge {
public:
    Judge(FileExaminer& examiner, const FilePart& part, const std::vector<Evidence>& evidence, bool guarded)
        : examiner_(&examiner), part_(&part), guarded_(guarded) {
        for (const Evidence column : evidence) {
            const Evidence left = readings_left(column);
            if (left == reading::point_number || left == reading::comma_number) separators_ |= left;
        }
    }

    void settle(FileField& field, Evidence evidence) const {
        if (!has(evidence, seen::value)) return;
        const Evidence reading = choose(field, evidence);
        if (guarded_) evidence |= seen::irregular | seen::long_number;
        field.type = type_of(field, reading, evidence);
        if (field.type->kind == Type::Kind::Text) {
            field.value = field.text;
        } else {
            field.value = has(evidence, seen::nested) ? duckdb_cast(field.json, *field.type)
                                                      : value_of(field, *field.type, reading, evidence);
            if (guarded_ && reading != 0) field.value = guard(field, *field.type, reading, evidence);
        }
    }

private:
    // 0 for text.
    [[nodiscard]] Evidence choose(const FileField& field, Evidence evidence) const {
        const Evidence left = readings_left(evidence);
        if (has(left, reading::stated_date)) return reading::stated_date;
        if (has(left, reading::numbers)) return choose_separator(field, evidence);
        if (has(evidence, seen::zone) && has(evidence, seen::no_zone)) return 0;
        if (left == reading::short_year) {
            refuse(field, "[0-9]", "has a year of two digits", "set `date_format`, such as '%d/%m/%y'");
        }
        if (left != (reading::day_first | reading::month_first)) return left;
        const std::string format = origin().date_format ? origin().date_format->text : "";
        const std::size_t day = std::min(format.find("%d"), format.find("%-d"));
        const std::size_t month = std::min(format.find("%m"), format.find("%-m"));
        if (std::max(day, month) == std::string::npos || format.starts_with("%Y")) {
            refuse(field, "[0-9]", "may have the day or the month first",
                   "set `date_format` to '%d/%m/%Y' or '%m/%d/%Y'");
        }
        return day < month ? reading::day_first : reading::month_first;
    }

    [[nodiscard]] Evidence choose_separator(const FileField& field, Evidence evidence) const {
        const Evidence left = readings_left(evidence) & reading::numbers;
        if (origin().decimal_separator && field.json.empty()) {
            return left & (origin().decimal_separator->text == "," ? reading::comma_number : reading::point_number);
        }
        // Beside decimal points, "1,2" is a list.
        if (left == reading::comma_number && has(separators_, reading::point_number) &&
            part_->delimiter.starts_with(','))
            return 0;
        if (left != reading::numbers) return left;
        const bool has_commas = has(evidence, seen::lone_comma);
        const bool has_points = has(evidence, seen::lone_point);
        if (!has_commas && !has_points) return reading::point_number;
        if (std::has_single_bit(static_cast<std::uint64_t>(separators_)) && has_commas != has_points)
            return separators_;
        // Semicolons are how spreadsheets save where the comma is the decimal separator.
        if (!has_commas && !part_->delimiter.starts_with(';')) return reading::point_number;
        refuse(field, has_commas ? "," : "[.]", "may be a fraction or a number of thousands",
               "set `decimal_separator` to '.' or ','");
    }

    [[nodiscard]] Type type_of(const FileField& field, Evidence reading, Evidence evidence) const {
        if (has(evidence, seen::nested)) return {Type::Kind::Json};
        if (reading == 0) return Type::text();
        if (reading == reading::boolean) return Type::boolean();
        if (reading == reading::time_of_day) return {Type::Kind::Time, 6};
        if (has(reading, reading::numbers)) return number_type(field, reading, evidence);
        bool is_zoned = has(evidence, seen::zone);
        bool has_clock = has(evidence, seen::clock);
        if (reading == reading::stated_date) {
            const std::string format = origin().date_format.value_or(Located{}).text;
            is_zoned = lower(format).find("%z") != std::string::npos;
            has_clock = format.find_first_of("HIMTXc") != std::string::npos;
        }
        if (is_zoned) return Type::zoned_timestamp();
        return has_clock ? Type::timestamp() : Type::date();
    }

    [[nodiscard]] Type number_type(const FileField& field, Evidence reading, Evidence evidence) const {
        const auto scales = static_cast<std::uint64_t>(evidence) >> seen::first_scale_bit;
        const int scale = std::max(static_cast<int>(std::bit_width(scales)) - 1,
                                   has(evidence, lone_fraction(reading)) ? lone_scale : 0);
        if (!has(evidence, seen::huge_number) && scale == 0) return Type::integer();
        if (!has(evidence, seen::long_number) && short_digits + scale <= most_digits)
            return exact_number(short_digits, scale);
        const Sql number = plain_number(field.text, reading, evidence);
        const Sql query =
            sql("SELECT max({digits}), count({number}) = count(TRY_CAST({number} AS BIGINT)) FROM ({rows})",
                {{"digits", whole_digits(number)}, {"number", number}, {"rows", part_->rows}});
        const Row size = examiner_->query(query, part_->paths).front();
        return scale == 0 && size[1] == "true" ? Type::integer()
                                               : exact_number(std::stoi(size[0].value_or("0")), scale);
    }

    [[nodiscard]] Sql value_of(const FileField& field, const Type& type, Evidence reading, Evidence evidence) const {
        if (type.is_time()) return duckdb_cast(plain_moment(field.text, reading, evidence, origin()), type);
        if (!has(reading, reading::numbers)) return duckdb_cast(tidy(field.text, evidence), type);
        Sql number = plain_number(field.text, reading, evidence);
        // DuckDB reads a decimal that fits 64 bits several times faster.
        if (type.kind == Type::Kind::Decimal && type.scale <= short_digits && !has(evidence, seen::long_number)) {
            number = duckdb_cast(number, Type::decimal(2 * short_digits, type.scale));
        }
        return duckdb_cast(number, type);
    }

    // A cast would round 1.5 to a whole number, and drop a date's time of day.
    [[nodiscard]] Sql guard(const FileField& field, const Type& type, Evidence reading, Evidence evidence) const {
        Evidence forbidden = reading;
        if (has(reading, reading::numbers)) {
            forbidden |= -(Evidence{2} << (seen::first_scale_bit + type.scale));
            if (type.scale < lone_scale) forbidden |= lone_fraction(reading);
        } else if (reading != reading::stated_date) {
            forbidden |= ~evidence & (seen::clock | seen::zone | seen::no_zone);
        }
        return sql(
            "CASE WHEN {evidence} & ({forbidden}) <> 0 THEN error(_tm_file || ': ' || {text} || {message}) ELSE "
            "{value} END",
            {{"evidence", evidence_of(field, origin(), reading::all & ~reading)},
             {"forbidden", Sql::number(forbidden)},
             {"text", field.text},
             {"message",
              Sql::literal(fmt::format(" does not fit the view's column '{}'; run tidemark again", field.name))},
             {"value", field.value}});
    }

    // Quotes the first value that has `pattern` in it.
    [[noreturn]] void refuse(const FileField& field, std::string_view pattern, std::string_view doubt,
                             std::string_view fix) const {
        const Sql query = sql("SELECT _tm_file, {text} FROM ({rows}) WHERE regexp_matches({text}, {pattern}) LIMIT 1",
                              {{"text", field.text}, {"rows", part_->rows}, {"pattern", Sql::literal(pattern)}});
        const Row example = examiner_->query(query, part_->paths).at(0);
        examiner_->refuse(fmt::format("{}: '{}' in column '{}' {}", example[0].value_or(""), example[1].value_or(""),
                                      field.name, doubt),
                          fmt::format("{}, or give the column the type text in `columns`", fix));
    }

    static Evidence lone_fraction(Evidence reading) {
        return reading == reading::point_number ? seen::lone_point : seen::lone_comma;
    }
    [[nodiscard]] const FileOrigin& origin() const { return examiner_->origin(); }

    FileExaminer* examiner_;
    const FilePart* part_;
    bool guarded_;
    Evidence separators_ = 0;  // The readings of numbers that some column leaves no doubt of.
};

}  // namespace

void decide_types(FileExaminer& examiner, FilePart& part, const std::function<bool(const std::string&)>& stays_text,
                  bool guarded) {
    std::vector<Evidence> evidence;
    for (const FileField& field : part.fields)
        evidence.push_back(stays_text(field.name) ? reading::all | seen::value : 0);
    // The first rows decide nothing. They only spare the scan the readings that they rule out.
    gather(examiner, part,
           sql("FROM ({rows}) LIMIT {count}", {{"rows", part.rows}, {"count", Sql::number(rows_previewed)}}), evidence);
    gather(examiner, part, part.rows, evidence);

    const Judge judge(examiner, part, evidence, guarded);
    for (std::size_t at = 0; at < evidence.size(); ++at) judge.settle(part.fields[at], evidence[at]);
}

}  // namespace tidemark
