#include "base/time.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "base/text.h"

namespace tidemark {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view digits = "0123456789";

// Takes fields from the front of a text. After one mismatch, `matched_all` stays false.
class FieldReader {
public:
    explicit FieldReader(std::string_view text) : rest_(text) {}

    bool skip(std::string_view any_of) {
        if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
        rest_.remove_prefix(1);
        return true;
    }
    void expect(std::string_view any_of) { matches_ = skip(any_of) && matches_; }

    int number(int width, int greatest) {
        int value = 0;
        for (int place = 0; place < width; ++place) {
            value = value * 10 + (at_digit() ? rest_.front() - '0' : 0);
            expect(digits);
        }
        if (value > greatest) matches_ = false;
        return value;
    }

    [[nodiscard]] bool at_digit() const { return rest_.find_first_of(digits) == 0; }
    [[nodiscard]] bool matched_all() const { return matches_ && rest_.empty(); }

private:
    std::string_view rest_;
    bool matches_ = true;
};

chrono::microseconds read_time_of_day(FieldReader& reader) {
    chrono::microseconds time = chrono::hours(reader.number(2, 23));
    reader.expect(":");
    time += chrono::minutes(reader.number(2, 59));
    if (!reader.skip(":")) return time;
    time += chrono::seconds(reader.number(2, 59));
    if (!reader.skip(".")) return time;
    chrono::microseconds step = chrono::seconds(1);
    do {
        step /= 10;
        time += step * reader.number(1, 9);
    } while (reader.at_digit());
    return time;
}

chrono::seconds read_offset(FieldReader& reader) {
    reader.skip(" ");
    if (reader.skip("Zz")) return {};
    const bool west = reader.skip("-");
    if (!west && !reader.skip("+")) return {};
    chrono::seconds offset = chrono::hours(reader.number(2, 23));
    if (reader.skip(":") || reader.at_digit()) offset += chrono::minutes(reader.number(2, 59));
    if (reader.skip(":")) offset += chrono::seconds(reader.number(2, 59));
    return west ? -offset : offset;
}

struct UnitName {
    std::string_view name;
    std::string_view letter;
    std::string_view abbreviation;
    chrono::seconds length;
};

// In the order of Interval::Unit.
constexpr auto units = std::to_array<UnitName>({
    {"", "", "", chrono::seconds(1)},
    {"second", "s", "sec", chrono::seconds(1)},
    {"minute", "m", "min", chrono::minutes(1)},
    {"hour", "h", "hr", chrono::hours(1)},
    {"day", "d", "day", chrono::days(1)},
    {"week", "w", "wk", chrono::days(7)},
    {"month", "mo", "mon", chrono::days(30)},
    {"year", "y", "yr", chrono::days(365)},
});

bool is_named(const UnitName& unit, std::string_view word) {
    if (word == unit.letter) return true;
    if (word.size() > 1 && word.ends_with('s')) word.remove_suffix(1);
    return word == unit.name || word == unit.abbreviation;
}

const UnitName& unit_of(Interval interval) {
    return units.at(static_cast<std::size_t>(interval.unit));
}

}  // namespace

Timestamp clock_now() {
    return chrono::floor<chrono::microseconds>(chrono::system_clock::now());
}

std::optional<Timestamp> parse_timestamp(std::string_view text) {
    FieldReader reader(trim(text));
    const chrono::year year(reader.number(4, 9999));
    reader.expect("-");
    const int month = reader.number(2, 12);
    reader.expect("-");
    const chrono::year_month_day date = year / month / reader.number(2, 31);
    if (!date.ok()) return std::nullopt;
    Timestamp time = chrono::sys_days(date);
    if (reader.skip("Tt ")) {
        time += read_time_of_day(reader);
        time -= read_offset(reader);
    }
    // An offset can carry a time into a year that four digits cannot spell.
    const int year_in_utc{chrono::year_month_day(chrono::floor<chrono::days>(time)).year()};
    return reader.matched_all() && year_in_utc >= 1 && year_in_utc <= 9999 ? std::optional(time) : std::nullopt;
}

std::string format_timestamp(Timestamp time) {
    const auto midnight = chrono::floor<chrono::days>(time);
    const chrono::year_month_day date(midnight);
    const chrono::hh_mm_ss clock(time - midnight);
    const auto fraction = clock.subseconds().count();
    return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count(),
                       fraction == 0 ? "" : fmt::format(".{:06}", fraction));
}

std::optional<Interval> parse_interval(std::string_view text) {
    constexpr chrono::seconds longest = chrono::days(365) * 10'000;
    text = trim(text);
    std::int64_t amount = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
    if (error != std::errc() || amount < 0) return std::nullopt;
    const std::string word = lower(trim(text.substr(static_cast<std::size_t>(end - text.data()))));
    for (std::size_t index = 0; index < units.size(); ++index) {
        if (!is_named(units.at(index), word)) continue;
        if (amount > longest / units.at(index).length) return std::nullopt;
        return Interval{amount, static_cast<Interval::Unit>(index)};
    }
    return std::nullopt;
}

std::string format_interval(Interval interval) {
    if (interval.unit == Interval::Unit::Count) return std::to_string(interval.amount);
    return fmt::format("{} {}{}", interval.amount, unit_of(interval).name, interval.amount == 1 ? "" : "s");
}

std::chrono::seconds approximate_length(Interval interval) {
    return unit_of(interval).length * interval.amount;
}

}  // namespace tidemark
