#include "extract/sqlite_values.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "extract/decimal_text.h"

namespace tidemark {
namespace {

namespace chrono = std::chrono;

constexpr int most_duckdb_digits = 38;
constexpr int default_scale = 12;

// Long enough for any double without an exponent.
using NumberBuffer = std::array<char, 400>;

// SQLite's own text for a double has only 15 digits.
template <typename... Format>
std::string_view exact_text(sqlite3_value* value, NumberBuffer& buffer, Format... format) {
    if (sqlite3_value_type(value) != SQLITE_FLOAT) return bytes_of(value);
    return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), sqlite3_value_double(value), format...).ptr};
}

template <typename Number>
bool parse_whole_text(std::string_view text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

bool put_integer(sqlite3_value* value, BatchColumn& column, idx_t row) {
    std::int64_t number = 0;
    if (sqlite3_value_type(value) == SQLITE_INTEGER) {
        number = sqlite3_value_int64(value);
    } else if (NumberBuffer buffer; !parse_whole_text(exact_text(value, buffer, std::chars_format::fixed), number)) {
        return false;
    }
    const Form& form = column.form();
    const Int128 limit = Int128{1} << (form.is_unsigned ? form.precision : form.precision - 1);
    if (number >= limit || number < (form.is_unsigned ? 0 : -limit)) return false;
    column.set_integer(row, number);
    return true;
}

bool put_float(sqlite3_value* value, BatchColumn& column, idx_t row) {
    double number = 0;
    if (sqlite3_value_type(value) == SQLITE_FLOAT) {
        number = sqlite3_value_double(value);
    } else if (!parse_whole_text(bytes_of(value), number)) {
        return false;
    }
    if (column.form().precision == 32 && std::isinf(static_cast<float>(number)) && !std::isinf(number)) return false;
    column.set_float(row, number);
    return true;
}

bool put_decimal(sqlite3_value* value, BatchColumn& column, idx_t row) {
    NumberBuffer buffer;
    const auto scaled = scaled_decimal(exact_text(value, buffer, std::chars_format::fixed), column.form());
    if (scaled) column.set_decimal(row, *scaled);
    return scaled.has_value();
}

bool put_boolean(sqlite3_value* value, BatchColumn& column, idx_t row) {
    const std::string_view text = bytes_of(value);
    const bool is_true = text == "1" || same_name(text, "t") || same_name(text, "true");
    column.set_boolean(row, is_true);
    return is_true || text == "0" || same_name(text, "f") || same_name(text, "false");
}

bool put_date(sqlite3_value* value, BatchColumn& column, idx_t row) {
    const std::optional<Timestamp> time = time_of(value);
    if (!time) return false;
    const auto midnight = chrono::floor<chrono::days>(*time);
    column.set_date(row, static_cast<std::int32_t>(midnight.time_since_epoch().count()));
    return midnight == *time;
}

bool put_time(std::optional<Timestamp> time, BatchColumn& column, idx_t row) {
    if (time) column.set_microseconds(row, time->time_since_epoch().count());
    return time.has_value();
}

// Digits past the microseconds would be lost.
std::optional<Timestamp> exact_time(std::string_view text) {
    constexpr std::size_t kept_digits = 6;
    if (const std::size_t point = text.find('.'); point != std::string_view::npos) {
        std::string_view fraction = text.substr(point + 1);
        fraction = fraction.substr(0, fraction.find_first_not_of("0123456789"));
        if (fraction.find_first_not_of('0', kept_digits) != std::string_view::npos) return std::nullopt;
    }
    return parse_timestamp(text);
}

std::optional<Timestamp> time_of_day(std::string_view text) {
    if (text.find_first_not_of("0123456789:.") != std::string_view::npos) return std::nullopt;
    return exact_time("1970-01-01 " + std::string(text));
}

Type decimal_for(const Type& declared, bool for_postgres) {
    const bool is_stated = declared.precision > 0 && declared.scale >= 0 && declared.scale <= declared.precision;
    if (!is_stated) return for_postgres ? Type::decimal(0, -1) : Type::decimal(most_duckdb_digits, default_scale);
    const bool fits = for_postgres || declared.precision <= most_duckdb_digits;
    return fits ? Type::decimal(declared.precision, declared.scale) : Type::text();
}

}  // namespace

Type warehouse_type_of(std::string_view declared, bool for_postgres) {
    using Kind = Type::Kind;
    const Type named = parse_type(declared);
    switch (named.kind) {
        case Kind::Decimal:
            return decimal_for(named, for_postgres);
        case Kind::Time:
        case Kind::Timestamp:
        case Kind::ZonedTimestamp:
            return {named.kind, Type::timestamp().precision};
        case Kind::Boolean:
        case Kind::Bytes:
        case Kind::Date:
        case Kind::Json:
        case Kind::Uuid:
            return {named.kind};
        default:
            break;
    }
    // SQLite's own rules of affinity, in their order.
    const std::string name = lower(declared);
    const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    if (has("int")) return Type::integer();
    if (has("char") || has("clob") || has("text")) return Type::text();
    if (has("blob")) return {Kind::Bytes};
    return has("real") || has("floa") || has("doub") ? Type::floating() : Type::text();
}

std::string_view bytes_of(sqlite3_value* value) {
    // Asking for text converts that of a UTF-16 database.
    const void* const data =
        sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
    if (data == nullptr) return "";
    return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

std::optional<Timestamp> time_of(sqlite3_value* value) {
    return sqlite3_value_type(value) == SQLITE_TEXT ? exact_time(bytes_of(value)) : std::nullopt;
}

bool put_value(sqlite3_value* value, BatchColumn& column, idx_t row) {
    using Kind = Form::Kind;
    if (sqlite3_value_type(value) == SQLITE_NULL) {
        column.set_null(row);
        return true;
    }
    NumberBuffer buffer;
    switch (column.form().kind) {
        case Kind::Integer:
            return put_integer(value, column, row);
        case Kind::Float:
            return put_float(value, column, row);
        case Kind::Decimal:
            return put_decimal(value, column, row);
        case Kind::Boolean:
            return put_boolean(value, column, row);
        case Kind::Date:
            return put_date(value, column, row);
        case Kind::Time:
            return put_time(time_of_day(bytes_of(value)), column, row);
        case Kind::Timestamp:
        case Kind::ZonedTimestamp:
            return put_time(time_of(value), column, row);
        case Kind::Bytes:
            column.set_bytes(row, exact_text(value, buffer));
            return true;
        default:
            return column.set_text(row, exact_text(value, buffer));
    }
}

}  // namespace tidemark
