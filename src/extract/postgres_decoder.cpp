#include "extract/postgres_decoder.h"

#include <endian.h>
#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <limits>
#include <span>

#include "base/text.h"
#include "engine/postgres_bulk_format.h"
#include "extract/source_database.h"

namespace tidemark {
namespace {

using Kind = Form::Kind;

[[noreturn]] void malformed() {
    throw Failure("the source sent a row that is not in PostgreSQL's binary format");
}

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}

    [[nodiscard]] std::size_t left() const { return rest_.size(); }

    std::string_view bytes(std::size_t count) {
        if (count > rest_.size()) malformed();
        const std::string_view taken(rest_.data(), count);
        rest_.remove_prefix(count);
        return taken;
    }

    template <typename Number>
    Number number() {
        std::uint64_t raw = 0;
        std::memcpy(&raw, bytes(sizeof(Number)).data(), sizeof(Number));
        return static_cast<Number>(be64toh(raw) >> (64 - 8 * sizeof(Number)));
    }

private:
    std::string_view rest_;
};

std::int64_t read_integer(Reader& in) {
    if (in.left() == 8) return in.number<std::int64_t>();
    return in.left() == 4 ? in.number<std::int32_t>() : in.number<std::int16_t>();
}

double read_float(Reader& in, const Form& form) {
    if (form.precision == 32) return std::bit_cast<float>(in.number<std::uint32_t>());
    return std::bit_cast<double>(in.number<std::uint64_t>());
}

Int128 read_decimal(Reader& in, const Form& form, const std::string& name) {
    const int count = in.number<std::uint16_t>();
    const int weight = in.number<std::int16_t>();
    const auto sign = in.number<std::uint16_t>();
    const int stated_scale = in.number<std::uint16_t>();
    if (sign != 0 && sign != numeric_negative) {
        throw unfit_value(name, "has NaN or an infinity, which no DECIMAL holds", "double");
    }
    const auto unfit = [&](int whole_digits) {
        const bool fits_another = whole_digits + stated_scale <= 38;
        return unfit_value(
            name, fmt::format("has a number that DECIMAL({},{}) cannot hold exactly", form.precision, form.scale),
            fits_another ? fmt::format("DECIMAL(38,{})", stated_scale) : "text");
    };
    Int128 scaled = 0;
    int whole_digits = 0;
    for (int at = 0; at < count; ++at) {
        const int digit = in.number<std::uint16_t>();
        if (digit >= numeric_base || (at == 0 && digit == 0)) malformed();
        if (at == 0) {
            whole_digits = 4 * weight + (digit >= 1000 ? 4 : digit >= 100 ? 3 : digit >= 10 ? 2 : 1);
            if (whole_digits > form.precision - form.scale) throw unfit(std::max(whole_digits, 0));
        }
        const int power = 4 * (weight - at) + form.scale;
        if (power >= 0) {
            scaled += digit * powers_of_ten[power];
            continue;
        }
        const int divisor = static_cast<int>(powers_of_ten[std::min(-power, 4)]);
        if (digit % divisor != 0) throw unfit(std::max(whole_digits, 0));
        scaled += digit / divisor;
    }
    return sign == numeric_negative ? -scaled : scaled;
}

template <typename Count>
Count read_time(Reader& in, Count shift, const std::string& name) {
    using Limits = std::numeric_limits<Count>;
    const auto from_2000 = in.number<Count>();
    if (from_2000 == Limits::max()) return from_2000;
    if (from_2000 == Limits::min()) return -Limits::max();
    if (from_2000 >= Limits::max() - shift) throw unfit_value(name, "has a time later than DuckDB's last");
    return from_2000 + shift;
}

duckdb_interval read_interval(Reader& in, const std::string& name) {
    const auto microseconds = in.number<std::int64_t>();
    const auto days = in.number<std::int32_t>();
    const auto months = in.number<std::int32_t>();
    const auto all_are = [&](std::int64_t wide, std::int32_t narrow) {
        return microseconds == wide && days == narrow && months == narrow;
    };
    if (all_are(INT64_MAX, INT32_MAX) || all_are(INT64_MIN, INT32_MIN)) {
        throw unfit_value(name, "has an infinite interval, which DuckDB lacks");
    }
    return {months, days, microseconds};
}

void decode_scalar(Reader& in, BatchColumn& column, idx_t row, const std::string& name) {
    switch (column.form().kind) {
        case Kind::Boolean:
            return column.set_boolean(row, in.number<std::uint8_t>() != 0);
        case Kind::Integer:
            return column.set_integer(row, read_integer(in));
        case Kind::Float:
            return column.set_float(row, read_float(in, column.form()));
        case Kind::Decimal:
            return column.set_decimal(row, read_decimal(in, column.form(), name));
        case Kind::Text:
            if (column.set_text(row, in.bytes(in.left()))) return;
            throw unfit_value(name, "has text that is not UTF-8", "bytea");
        case Kind::Bytes:
            return column.set_bytes(row, in.bytes(in.left()));
        case Kind::Date:
            return column.set_date(row, read_time(in, days_from_1970_to_2000, name));
        case Kind::Time:
            return column.set_microseconds(row, in.number<std::int64_t>());
        case Kind::Timestamp:
        case Kind::ZonedTimestamp:
            return column.set_microseconds(row, read_time(in, microseconds_from_1970_to_2000, name));
        case Kind::Interval:
            return column.set_interval(row, read_interval(in, name));
        case Kind::Uuid: {
            const auto high = in.number<std::uint64_t>();
            return column.set_uuid(row, high, in.number<std::uint64_t>());
        }
    }
}

void decode_field(Reader& in, BatchColumn& column, idx_t row, const std::string& name);

// The elements follow each other, with the last dimension changing fastest.
void decode_elements(Reader& in, std::span<const idx_t> lengths, BatchColumn& column, idx_t row,
                     const std::string& name) {
    if (lengths.empty()) return decode_field(in, column, row, name);
    const idx_t first = column.set_list(row, lengths.front());
    for (idx_t at = 0; at < lengths.front(); ++at) {
        decode_elements(in, lengths.subspan(1), column.elements(), first + at, name);
    }
}

void decode_array(Reader& in, BatchColumn& column, idx_t row, const std::string& name) {
    std::array<idx_t, 6> lengths{};
    const auto dimensions = in.number<std::uint32_t>();
    in.bytes(8);  // Whether it has a NULL, and the elements' type.
    if (dimensions > lengths.size()) malformed();
    if (dimensions == 0) return static_cast<void>(column.set_list(row, 0));
    if (static_cast<int>(dimensions) != column.form().dimensions) {
        throw unfit_value(name, fmt::format("has an array of {} where its type has {}",
                                            counted(dimensions, "dimension"), column.form().dimensions));
    }
    idx_t elements = 1;
    for (idx_t& length : std::span(lengths).first(dimensions)) {
        length = in.number<std::uint32_t>();
        elements *= length;
        // Each element takes four bytes or more, so no room is made for what is not there.
        if (length == 0 || elements > in.left() / 4) malformed();
        if (in.number<std::int32_t>() != 1) throw unfit_value(name, "has an array whose first index is not 1");
    }
    decode_elements(in, std::span(lengths).first(dimensions), column, row, name);
}

void decode_field(Reader& in, BatchColumn& column, idx_t row, const std::string& name) {
    const auto length = in.number<std::int32_t>();
    if (length == -1) return column.set_null(row);
    Reader value(in.bytes(static_cast<std::uint32_t>(length)));
    if (column.form().dimensions > 0) {
        decode_array(value, column, row, name);
    } else {
        decode_scalar(value, column, row, name);
    }
    if (value.left() != 0) malformed();
}

}  // namespace

void decode_copy_row(std::string_view row, const std::vector<std::string>& names, Batch& batch) {
    Reader in(row);
    if (in.number<std::uint16_t>() != batch.column_count()) malformed();
    for (std::size_t at = 0; at < batch.column_count(); ++at)
        decode_field(in, batch.column(at), batch.size(), names[at]);
    if (in.left() != 0) malformed();
    batch.end_row(row.size());
}

}  // namespace tidemark
