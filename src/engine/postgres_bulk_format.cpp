#include "engine/postgres_bulk_format.h"

#include <endian.h>

#include <bit>
#include <cstring>
#include <limits>

#include "engine/duckdb_vector.h"

namespace tidemark {
namespace {

using Kind = Form::Kind;

// No value but a text or bytes takes more, with its length.
constexpr std::size_t longest_fixed_field = 40;

// Writes into room that the caller has made.
class Writer {
public:
    explicit Writer(char* at) : at_(at) {}
    [[nodiscard]] char* position() const { return at_; }

    template <typename Number>
    void number(Number value) {
        const std::uint64_t bytes = htobe64(static_cast<std::uint64_t>(value) << (64 - 8 * sizeof value));
        std::memcpy(at_, &bytes, sizeof value);
        at_ += sizeof value;
    }

    template <typename... Numbers>
    void field(Numbers... parts) {
        number<std::int32_t>((sizeof parts + ...));
        (number(parts), ...);
    }

    void bytes(std::string_view value) {
        number(static_cast<std::int32_t>(value.size()));
        at_ += value.copy(at_, value.size());
    }

private:
    char* at_;
};

template <typename Magnitude>
void write_numeric(Writer& out, Magnitude magnitude, bool is_negative, int scale) {
    std::array<std::int16_t, 12> digits{};  // The lowest first.
    std::size_t count = 0;
    if (const int odd_places = scale % 4; odd_places != 0) {
        const auto unit = static_cast<Magnitude>(powers_of_ten[odd_places]);
        digits[count++] = static_cast<std::int16_t>(magnitude % unit * (numeric_base / unit));
        magnitude /= unit;
    }
    for (; magnitude != 0; magnitude /= numeric_base) digits[count++] = magnitude % numeric_base;
    out.number(static_cast<std::int32_t>(8 + 2 * count));
    out.number(static_cast<std::int16_t>(count));
    out.number(static_cast<std::int16_t>(static_cast<int>(count) - 1 - (scale + 3) / 4));
    out.number<std::uint16_t>(is_negative ? numeric_negative : 0);
    out.number(static_cast<std::int16_t>(scale));
    while (count > 0) out.number(digits[--count]);
}

void write_decimal(Writer& out, Int128 scaled, int scale) {
    const Int128 magnitude = scaled < 0 ? -scaled : scaled;
    // Dividing 128 bits is many times slower.
    if (magnitude >> 64 == 0) return write_numeric(out, static_cast<std::uint64_t>(magnitude), scaled < 0, scale);
    write_numeric(out, magnitude, scaled < 0, scale);
}

struct Source {
    DuckDbVector vector;
    Form form;
    int width;

    [[nodiscard]] bool has_bytes() const { return form.kind == Kind::Text || form.kind == Kind::Bytes; }

    template <typename Signed>
    [[nodiscard]] Int128 integer(idx_t row) const {
        if (form.is_unsigned) return vector.at<std::make_unsigned_t<Signed>>(row);
        return vector.at<Signed>(row);
    }

    [[nodiscard]] Int128 number(idx_t row) const {
        if (width == 8) return integer<std::int64_t>(row);
        if (width == 4) return integer<std::int32_t>(row);
        if (width == 2) return integer<std::int16_t>(row);
        if (width == 1) return integer<std::int8_t>(row);
        const auto& value = vector.at<duckdb_hugeint>(row);
        return (static_cast<Int128>(value.upper) << 64) + value.lower;
    }
};

void write_integer(Writer& out, Int128 value, const Form& form) {
    const int bits = form.precision + (form.is_unsigned ? 1 : 0);
    if (bits <= 16) return out.field(static_cast<std::int16_t>(value));
    if (bits <= 32) return out.field(static_cast<std::int32_t>(value));
    if (bits <= 64) return out.field(static_cast<std::int64_t>(value));
    write_decimal(out, value, 0);
}

// A time too early to shift is sent as one that the server refuses, so that its error names the column.
template <typename Count>
Count from_2000(Count from_1970, Count shift) {
    using Limits = std::numeric_limits<Count>;
    if (from_1970 == Limits::max()) return from_1970;
    if (from_1970 == -Limits::max()) return Limits::min();
    return from_1970 <= Limits::min() + shift ? Limits::min() + 1 : from_1970 - shift;
}

void write_value(Writer& out, const Source& source, idx_t row) {
    const DuckDbVector& vector = source.vector;
    if (vector.is_null(row)) return out.number<std::int32_t>(-1);
    switch (source.form.kind) {
        case Kind::Boolean:
            return out.field(vector.at<std::uint8_t>(row));
        case Kind::Integer:
            return write_integer(out, source.number(row), source.form);
        case Kind::Float:
            if (source.width == 4) return out.field(std::bit_cast<std::uint32_t>(vector.at<float>(row)));
            return out.field(std::bit_cast<std::uint64_t>(vector.at<double>(row)));
        case Kind::Decimal:
            return write_decimal(out, source.number(row), source.form.scale);
        case Kind::Text:
        case Kind::Bytes:
            return out.bytes(vector.text(row));
        case Kind::Date:
            return out.field(from_2000(vector.at<std::int32_t>(row), days_from_1970_to_2000));
        case Kind::Time:
            return out.field(vector.at<std::int64_t>(row));
        case Kind::Timestamp:
        case Kind::ZonedTimestamp:
            return out.field(from_2000(vector.at<std::int64_t>(row), microseconds_from_1970_to_2000));
        case Kind::Interval: {
            const auto& value = vector.at<duckdb_interval>(row);
            return out.field(value.micros, value.days, value.months);
        }
        case Kind::Uuid: {
            const auto& value = vector.at<duckdb_hugeint>(row);
            return out.field(static_cast<std::uint64_t>(value.upper) ^ (1ULL << 63), value.lower);
        }
    }
}

std::size_t room_for(const std::vector<Source>& sources, idx_t rows) {
    std::size_t room = rows * (2 + sources.size() * longest_fixed_field);
    for (const Source& source : sources) {
        for (idx_t row = 0; source.has_bytes() && row < rows; ++row) {
            if (!source.vector.is_null(row)) room += source.vector.text(row).size();
        }
    }
    return room;
}

}  // namespace

void encode_copy_rows(duckdb_data_chunk chunk, const std::vector<Form>& forms, std::string& data) {
    std::vector<Source> sources;
    sources.reserve(forms.size());
    for (const Form& form : forms) {
        sources.push_back(
            {DuckDbVector(duckdb_data_chunk_get_vector(chunk, sources.size())), form, number_bytes(form)});
    }
    const idx_t rows = duckdb_data_chunk_get_size(chunk);
    const std::size_t start = data.size();
    data.resize(start + room_for(sources, rows));
    Writer out(data.data() + start);
    for (idx_t row = 0; row < rows; ++row) {
        out.number(static_cast<std::int16_t>(sources.size()));
        for (const Source& source : sources) write_value(out, source, row);
    }
    data.resize(static_cast<std::size_t>(out.position() - data.data()));
}

}  // namespace tidemark
