#pragma once

#include <duckdb.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/duckdb_handle.h"
#include "sql/type.h"

// Rows on their way into a warehouse, held as DuckDB's column vectors.
namespace tidemark {

__extension__ using Int128 = __int128;

// How a batch holds the values of a column.
struct Form {
    enum class Kind {
        Boolean,
        Integer,
        Float,
        Decimal,
        Text,
        Bytes,
        Date,
        Time,
        Timestamp,
        ZonedTimestamp,
        Interval,
        Uuid,
    };

    Kind kind = Kind::Text;
    int precision = 0;  // Integer and Float: bits, at most 64. Decimal: digits, at most 38.
    int scale = 0;
    bool is_unsigned = false;
    int dimensions = 0;  // Above 0, lists of such values. Only a DuckDB warehouse takes those.

    bool operator==(const Form&) const = default;
};

// A type that has no form of its own, such as JSON or a decimal of 39 digits, travels as text that the warehouse casts.
// The type `Other` spelled INTERVAL has the form Interval.
Form form_of(const Type& type);
// The type, for either dialect to spell, of values that have this form and no dimensions.
Type type_of(const Form& form);
DuckDbType duckdb_type_of(const Form& form);
// How many bytes a vector takes for an Integer, a Float or a Decimal.
int number_bytes(const Form& form);
DuckDbChunk create_chunk(const std::vector<Form>& forms);

// Writes one column in place. Each row needs exactly one call: `set_null`, or the setter for the column's form. The
// caller makes sure that a number fits the form.
class BatchColumn {
public:
    BatchColumn(duckdb_vector vector, const Form& form);

    [[nodiscard]] const Form& form() const { return form_; }

    void set_null(idx_t row);
    void set_boolean(idx_t row, bool value) { put(row, value); }
    // An unsigned 64-bit value is given by its bits.
    void set_integer(idx_t row, std::int64_t value) {
        if (width_ == 8) return put(row, value);
        if (width_ == 4) return put(row, static_cast<std::int32_t>(value));
        if (width_ == 2) return put(row, static_cast<std::int16_t>(value));
        put(row, static_cast<std::int8_t>(value));
    }
    void set_float(idx_t row, double value) { width_ == 8 ? put(row, value) : put(row, static_cast<float>(value)); }
    // The value times ten to the power of the scale.
    void set_decimal(idx_t row, Int128 scaled) {
        if (width_ <= 8) return set_integer(row, static_cast<std::int64_t>(scaled));
        put(row, duckdb_hugeint{static_cast<std::uint64_t>(scaled), static_cast<std::int64_t>(scaled >> 64)});
    }
    // False, and nothing is set, unless the text is valid UTF-8.
    [[nodiscard]] bool set_text(idx_t row, std::string_view text);
    void set_bytes(idx_t row, std::string_view bytes);
    // From 1970. The greatest number and its negative are the infinities, here and for timestamps.
    void set_date(idx_t row, std::int32_t days) { put(row, days); }
    // A Time from midnight, or either timestamp from 1970, in UTC if it has a zone.
    void set_microseconds(idx_t row, std::int64_t microseconds) { put(row, microseconds); }
    void set_interval(idx_t row, duckdb_interval value) { put(row, value); }
    // The first and the last eight bytes, each read as a big-endian number.
    void set_uuid(idx_t row, std::uint64_t high, std::uint64_t low) {
        put(row, duckdb_hugeint{low, static_cast<std::int64_t>(high ^ (1ULL << 63))});
    }
    // Makes the row a list, and gives the row of `elements()` at which its `length` values are to be set.
    idx_t set_list(idx_t row, idx_t length);
    BatchColumn& elements() { return *elements_; }

private:
    template <typename Stored>
    void put(idx_t row, Stored value) {
        static_cast<Stored*>(data_)[row] = value;
    }

    duckdb_vector vector_;
    void* data_;
    std::uint64_t* validity_ = nullptr;  // Until the first NULL.
    Form form_;
    int width_;  // Of a number, in bytes.
    std::unique_ptr<BatchColumn> elements_;
};

// Fills an empty chunk, which it does not own: set each column at `size()`, then call `end_row`.
class Batch {
public:
    Batch(duckdb_data_chunk chunk, const std::vector<Form>& forms, std::size_t most_rows);

    BatchColumn& column(std::size_t index) { return columns_[index]; }
    [[nodiscard]] std::size_t column_count() const { return columns_.size(); }
    [[nodiscard]] idx_t size() const { return size_; }
    [[nodiscard]] bool is_full() const { return size_ >= most_rows_ || bytes_ >= most_bytes; }

    // `bytes` is about how many the row's texts took, so that long values make short batches.
    void end_row(std::size_t bytes) {
        ++size_;
        bytes_ += bytes;
    }

private:
    static constexpr std::size_t most_bytes = 8 << 20;

    std::vector<BatchColumn> columns_;
    idx_t most_rows_;
    idx_t size_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace tidemark
