#include "extract/file_spellings.h"

#include <fmt/core.h>

#include <string_view>
#include <vector>

namespace tidemark {
namespace {

using Formats = std::initializer_list<std::string_view>;

// Blanks, no-break spaces and apostrophes that set thousands apart.
constexpr std::string_view group_marks = R"( '\x{A0}\x{202F}\x{2019})";
// A date that exists. The 29th of February in a year that ends in 00 is left to the slower forms.
constexpr std::string_view calendar_day =
    R"((?:[1-9]\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)|)"
    R"([1-9]\d(?:0[48]|[2468][048]|[13579][26])-02-29))";
// The groups are the time of day and the zone.
constexpr std::string_view clock_pattern =
    R"((?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d{1,6}0{0,3})?)?(?: ?[AP]M)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?$)";

Sql matches(const Sql& text, std::string_view pattern) {
    return sql("regexp_full_match({text}, {pattern})", {{"text", text}, {"pattern", Sql::literal(pattern)}});
}

Sql only(Evidence readings, Evidence also = 0) {
    return Sql::number((reading::all & ~readings) | seen::value | also);
}

Sql flag(const Sql& condition, Evidence evidence) {
    return sql("if({condition}, {evidence}, 0)", {{"condition", condition}, {"evidence", Sql::number(evidence)}});
}

Sql is_null(const Sql& value) {
    return sql("{value} IS NULL", {{"value", value}});
}

Sql together(const std::vector<Sql>& evidence) {
    return sql("({evidence})", {{"evidence", Sql::join(evidence, " | ")}});
}

Sql when(const Sql& condition, const Sql& evidence) {
    return sql("WHEN {condition} THEN {evidence}", {{"condition", condition}, {"evidence", evidence}});
}

Sql parsed(const Sql& text, Formats formats) {
    return sql("try_strptime({text}, [{formats}])", {{"text", text}, {"formats", commas(each(formats, Sql::literal))}});
}

Sql exponent_of(const Sql& number) {
    return sql("coalesce(TRY_CAST(regexp_extract({number}, '[eE](.*)', 1) AS INTEGER), 0)", {{"number", number}});
}

Sql scale_bit(const Sql& scale) {
    return sql("(CAST({first} AS BIGINT) << least(greatest({scale}, 0), {most} + 1))",
               {{"first", Sql::number(Evidence{1} << seen::first_scale_bit)},
                {"scale", scale},
                {"most", Sql::number(most_digits)}});
}

// An exponent needs a sign or a fraction, since 12E3 is more often a code.
std::string number_pattern(char separator, char group) {
    return fmt::format(R"(-?(?:(?:0|[1-9]\d*)(?:[{0}]\d+(?:[eE][-+]?\d{{1,3}})?|[eE][-+]\d{{1,3}})?|[{0}]\d+|)"
                       R"([1-9]\d{{0,2}}(?:[{1}{2}]\d{{3}})+(?:[{0}]\d+)?))",
                       separator, group, group_marks);
}

Sql any_number(const Sql& text) {
    const auto size_as = [&](Evidence reading) {
        const Sql number = plain_number(text, reading, seen::irregular);
        return scale_bit(sql(R"(length(regexp_extract({number}, '\.(\d*)', 1)) - {exponent})",
                             {{"number", number}, {"exponent", exponent_of(number)}}));
    };
    const Sql point = matches(text, number_pattern('.', ','));
    const Sql comma = matches(text, number_pattern(',', '.'));
    constexpr Evidence unusual = seen::irregular | seen::long_number | seen::huge_number;
    return Sql::join(
        {when(matches(text, R"(-?[1-9]\d{0,2}\.\d{3})"), only(reading::numbers, seen::lone_point | seen::irregular)),
         when(matches(text, R"(-?[1-9]\d{0,2},\d{3})"), only(reading::numbers, seen::lone_comma | seen::irregular)),
         when(point, together({only(reading::numbers, unusual), size_as(reading::point_number),
                               flag(sql("NOT {comma}", {{"comma", comma}}), reading::comma_number)})),
         when(comma, together({only(reading::comma_number, unusual), size_as(reading::comma_number)}))},
        "\n");
}

Sql day_of(const Sql& text, Evidence reading) {
    const Sql words = sql("regexp_replace(regexp_replace({text}, {clock}, ''), '[-/., ]+', ' ', 'g')",
                          {{"text", text}, {"clock", Sql::literal(clock_pattern)}});
    if (reading == reading::day_first) return parsed(words, {"%d %m %Y"});
    if (reading == reading::month_first) return parsed(words, {"%m %d %Y"});
    if (reading == reading::short_year) return parsed(words, {"%d %m %y", "%m %d %y", "%y %m %d", "%d %b %y"});
    return parsed(words, {"%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"});
}

Sql clock_part(const Sql& text, int group) {
    return sql("upper(regexp_extract({text}, {clock}, {group}))",
               {{"text", text}, {"clock", Sql::literal(clock_pattern)}, {"group", Sql::number(group)}});
}

// Midnight for a date alone.
Sql clock_of(const Sql& text) {
    const Sql clock = sql(R"(regexp_replace(replace({clock}, ' ', ''), {excess}, '\1'))",
                          {{"clock", clock_part(text, 1)}, {"excess", Sql::literal(R"((\.\d{6})0+)")}});
    return parsed(sql("coalesce(nullif({clock}, ''), '0:00')", {{"clock", clock}}),
                  {"%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%f%p"});
}

Sql any_date(const Sql& text) {
    const auto starts = [&](std::string_view day) {
        return matches(
            sql("regexp_replace({text}, {clock}, '')", {{"text", text}, {"clock", Sql::literal(clock_pattern)}}), day);
    };
    const auto evidence = [&](std::initializer_list<Evidence> readings) {
        std::vector<Sql> parts{flag(is_null(clock_of(text)), reading::all),
                               flag(sql("{clock} <> ''", {{"clock", clock_part(text, 1)}}), seen::clock),
                               sql("if({zone} = '', {no_zone}, {zoned})", {{"zone", clock_part(text, 2)},
                                                                           {"no_zone", Sql::number(seen::no_zone)},
                                                                           {"zoned", Sql::number(seen::zone)}})};
        Evidence possible = 0;
        for (const Evidence reading : readings) {
            possible |= reading;
            parts.push_back(flag(is_null(day_of(text, reading)), reading));
        }
        parts.push_back(only(possible, seen::irregular));
        return together(parts);
    };
    return Sql::join(
        {when(starts(R"(\d{4}[-/.]\d\d?[-/.]\d\d?|(?:\d\d?\.?[- ][A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?)[.,]?[- ]\d{4})"),
              evidence({reading::plain_date})),
         when(starts(R"(\d\d?[-/.]\d\d?[-/.]\d{4})"), evidence({reading::day_first, reading::month_first})),
         when(starts(R"(\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d?-[A-Za-z]{3}-\d\d)"), evidence({reading::short_year}))},
        "\n");
}

// Nearly all values take one of these forms, each told by a single match without groups.
std::vector<Sql> regular_forms(const Sql& text, Evidence ruled_out) {
    std::vector<Sql> forms;
    if ((~ruled_out & reading::numbers) != 0) {
        const Sql scale = scale_bit(sql("strlen({text}) - strpos({text}, '.')", {{"text", text}}));
        const Sql whole = when(matches(text, R"(-?(?:0|[1-9]\d{0,8}))"), only(reading::numbers));
        const Sql fraction = when(matches(text, R"(-?(?:(?:0|[1-9]\d{3,8})\.\d+|[1-9]\d{0,2}\.(?:\d\d?|\d{4,})))"),
                                  together({only(reading::point_number), scale}));
        const bool has_fractions = (ruled_out & reading::comma_number) != 0;
        forms = has_fractions ? std::vector{fraction, whole} : std::vector{whole, fraction};
        forms.push_back(when(matches(text, R"(-?[1-9]\d{9,17})"), only(reading::numbers, seen::long_number)));
        forms.push_back(when(matches(text, R"(-?[1-9]\d{0,2}\.\d{3})"), only(reading::numbers, seen::lone_point)));
    }
    if ((ruled_out & reading::boolean) == 0) {
        forms.push_back(when(sql("lower({text}) IN ('true', 'false')", {{"text", text}}), only(reading::boolean)));
    }
    if ((ruled_out & reading::plain_date) == 0) {
        const std::string day(calendar_day);
        const std::string moment = day + R"([ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?)";
        forms.push_back(when(matches(text, day), only(reading::plain_date, seen::no_zone)));
        forms.push_back(when(matches(text, moment), only(reading::plain_date, seen::clock | seen::no_zone)));
        forms.push_back(when(matches(text, moment + R"((?:Z|[-+][01]\d(?::[0-5]\d)?))"),
                             only(reading::plain_date, seen::clock | seen::zone)));
    }
    if ((ruled_out & reading::time_of_day) == 0) {
        forms.push_back(
            when(matches(text, R"((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?)"), only(reading::time_of_day)));
    }
    return forms;
}

Sql stated_moment(const Sql& text, const Located& format) {
    return parsed(text, {format.text});
}

// strptime takes 24 for the year 24, and 2024111 for a date in '%Y%m%d'.
Sql is_stated_date(const Sql& text, const Located& format) {
    return sql("coalesce(year({moment}) >= 100 AND (NOT {is_digits} OR strftime({moment}, {format}) = {text}), FALSE)",
               {{"moment", stated_moment(text, format)},
                {"is_digits", matches(text, R"(\d+)")},
                {"format", Sql::literal(format.text)},
                {"text", text}});
}

// A JSON string is never a number or a boolean, and a blank one is not NULL.
Sql json_evidence(const FileField& field) {
    return sql(
        "CASE WHEN starts_with({json}, '\"') THEN if(trim({text}) = '', {all}, {string}) "
        "WHEN starts_with({json}, '[') OR starts_with({json}, chr(123)) THEN {nested} ELSE {bare} END",
        {{"json", field.json},
         {"text", field.text},
         {"all", only(0)},
         {"string", Sql::number(reading::numbers | reading::boolean)},
         {"nested", only(0, seen::nested)},
         {"bare", Sql::number(reading::comma_number)}});
}

}  // namespace

Sql evidence_of(const FileField& field, const FileOrigin& origin, Evidence ruled_out) {
    const Sql text = tidy(field.text, seen::irregular);
    std::vector<Sql> forms = regular_forms(field.text, ruled_out);
    forms.insert(forms.begin(), when(is_null(field.text), sql("NULL")));
    if ((ruled_out & reading::all) != reading::all) {
        forms.push_back(when(is_null(text), Sql::number(seen::irregular)));
        forms.push_back(
            when(sql("lower({text}) IN ('true', 'false')", {{"text", text}}), only(reading::boolean, seen::irregular)));
    }
    if ((~ruled_out & reading::numbers) != 0) forms.push_back(any_number(text));
    if ((~ruled_out & reading::dates) != 0) forms.push_back(any_date(text));

    Sql evidence = sql("CASE {forms} ELSE {text} END", {{"forms", Sql::join(forms, "\n")}, {"text", only(0)}});
    if (origin.date_format && (ruled_out & reading::stated_date) == 0) {
        evidence = sql("({evidence} & ~{stated})",
                       {{"evidence", evidence},
                        {"stated", flag(is_stated_date(text, *origin.date_format), reading::stated_date)}});
    }
    return field.json.empty() ? evidence : together({evidence, json_evidence(field)});
}

Sql plain_number(const Sql& text, Evidence reading, Evidence evidence) {
    const bool has_point = reading == reading::point_number;
    if ((evidence & seen::irregular) == 0 && has_point) return text;
    const Sql digits = sql("regexp_replace({text}, {marks}, '', 'g')",
                           {{"text", tidy(text, evidence)},
                            {"marks", Sql::literal(fmt::format("[{}{}]", has_point ? ',' : '.', group_marks))}});
    return has_point ? digits : sql("replace({digits}, ',', '.')", {{"digits", digits}});
}

Sql whole_digits(const Sql& number) {
    return sql(R"(length(regexp_extract({number}, '^-?0?(\d*)', 1)) + {exponent})",
               {{"number", number}, {"exponent", exponent_of(number)}});
}

Sql plain_moment(const Sql& text, Evidence reading, Evidence evidence, const FileOrigin& origin) {
    const Sql tidied = tidy(text, evidence);
    if (reading == reading::stated_date && origin.date_format) return stated_moment(tidied, *origin.date_format);
    if ((evidence & seen::irregular) == 0) return text;
    const Sql day = sql("CAST({day} AS DATE)", {{"day", day_of(tidied, reading)}});
    const Sql moment = (evidence & seen::clock) == 0
                           ? day
                           : sql("({day} + CAST({clock} AS TIME))", {{"day", day}, {"clock", clock_of(tidied)}});
    if ((evidence & seen::zone) == 0) return moment;
    return sql("CAST({moment} AS VARCHAR) || replace({zone}, 'UTC', 'Z')",
               {{"moment", moment}, {"zone", clock_part(tidied, 2)}});
}

Sql tidy(const Sql& text, Evidence evidence) {
    return (evidence & seen::irregular) == 0 ? text : sql("nullif(trim({text}), '')", {{"text", text}});
}

}  // namespace tidemark
