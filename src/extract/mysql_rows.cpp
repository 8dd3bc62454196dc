#include "extract/mysql_rows.h"

#include <fmt/core.h>

#include "base/text.h"
#include "extract/decimal_text.h"

// Rows come in the binary protocol, since the text one rounds a FLOAT to six digits.
namespace tidemark {
namespace {

namespace chrono = std::chrono;
using Kind = Form::Kind;

constexpr std::size_t first_capacity = 256;

// Where the client library puts one value of the current row.
struct Cell {
    SourceField field;
    enum_field_types sent_as{};
    my_bool is_null = 0;
    unsigned long length = 0;
    std::int64_t integer = 0;
    float single = 0;
    double real = 0;
    MYSQL_TIME time{};
    std::string bytes{};
    std::int64_t zero_dates = 0;

    [[nodiscard]] std::string_view text() const { return {bytes.data(), length}; }
};

MYSQL_BIND binding_of(Cell& cell) {
    const auto bind = [&](enum_field_types type, void* buffer, std::size_t size) {
        MYSQL_BIND binding{};
        binding.buffer_type = type;
        binding.buffer = buffer;
        binding.buffer_length = size;
        binding.length = &cell.length;
        binding.is_null = &cell.is_null;
        binding.is_unsigned = cell.field.form.is_unsigned ? 1 : 0;
        return binding;
    };
    const Kind kind = cell.field.form.kind;
    if (cell.sent_as == MYSQL_TYPE_FLOAT) return bind(MYSQL_TYPE_FLOAT, &cell.single, sizeof cell.single);
    if (cell.sent_as == MYSQL_TYPE_DOUBLE) return bind(MYSQL_TYPE_DOUBLE, &cell.real, sizeof cell.real);
    if (kind == Kind::Integer && cell.sent_as != MYSQL_TYPE_BIT)
        return bind(MYSQL_TYPE_LONGLONG, &cell.integer, sizeof cell.integer);
    if (kind == Kind::Date || kind == Kind::Timestamp || kind == Kind::ZonedTimestamp || kind == Kind::Interval)
        return bind(cell.sent_as, &cell.time, sizeof cell.time);
    if (cell.bytes.empty()) cell.bytes.resize(first_capacity);
    return bind(MYSQL_TYPE_STRING, cell.bytes.data(), cell.bytes.size());
}

std::int64_t microseconds_of_clock(const MYSQL_TIME& time) {
    const auto length = chrono::hours(time.hour) + chrono::minutes(time.minute) + chrono::seconds(time.second) +
                        chrono::microseconds(time.second_part);
    return time.neg != 0 ? -length.count() : length.count();
}

void put_dated(Cell& cell, BatchColumn& column, idx_t row) {
    const MYSQL_TIME& time = cell.time;
    const chrono::year_month_day date{chrono::year(static_cast<int>(time.year)), chrono::month(time.month),
                                      chrono::day(time.day)};
    if (!date.ok()) {
        if (time.year + time.month + time.day != 0 || microseconds_of_clock(time) != 0) {
            throw unfit_value(cell.field.name, fmt::format("has the date {:04}-{:02}-{:02}, which no calendar has",
                                                           time.year, time.month, time.day));
        }
        ++cell.zero_dates;
        return column.set_null(row);
    }
    const chrono::days days = chrono::sys_days(date).time_since_epoch();
    if (column.form().kind == Kind::Date) return column.set_date(row, static_cast<std::int32_t>(days.count()));
    column.set_microseconds(row, chrono::microseconds(days).count() + microseconds_of_clock(time));
}

void put_text(const Cell& cell, std::string_view text, BatchColumn& column, idx_t row) {
    if (!column.set_text(row, text)) throw unfit_value(cell.field.name, "has a value that is not UTF-8 text", "blob");
}

template <typename Float>
void put_float(const Cell& cell, Float value, BatchColumn& column, idx_t row) {
    if (column.form().kind == Kind::Float) return column.set_float(row, value);
    put_text(cell, fmt::format("{}", value), column, row);
}

void put_bits(const Cell& cell, BatchColumn& column, idx_t row) {
    std::uint64_t number = 0;
    for (const char byte : cell.text()) number = number << 8 | static_cast<unsigned char>(byte);
    if (column.form().kind == Kind::Integer) return column.set_integer(row, static_cast<std::int64_t>(number));
    if (column.form().kind == Kind::Decimal) return column.set_decimal(row, number);
    put_text(cell, std::to_string(number), column, row);
}

void put_decimal(const Cell& cell, BatchColumn& column, idx_t row) {
    const std::optional<Int128> scaled = scaled_decimal(cell.text(), column.form());
    if (!scaled) throw unfit_value(cell.field.name, fmt::format("has {}, which is too long for its type", cell.text()));
    column.set_decimal(row, *scaled);
}

void put(Cell& cell, BatchColumn& column, idx_t row) {
    if (cell.is_null != 0) return column.set_null(row);
    if (cell.sent_as == MYSQL_TYPE_FLOAT) return put_float(cell, cell.single, column, row);
    if (cell.sent_as == MYSQL_TYPE_DOUBLE) return put_float(cell, cell.real, column, row);
    if (cell.sent_as == MYSQL_TYPE_BIT) return put_bits(cell, column, row);
    switch (column.form().kind) {
        case Kind::Integer:
            return column.set_integer(row, cell.integer);
        case Kind::Decimal:
            return put_decimal(cell, column, row);
        case Kind::Date:
        case Kind::Timestamp:
        case Kind::ZonedTimestamp:
            return put_dated(cell, column, row);
        case Kind::Interval:
            return column.set_interval(row, {0, 0, microseconds_of_clock(cell.time)});
        case Kind::Bytes:
            return column.set_bytes(row, cell.text());
        default:
            return put_text(cell, cell.text(), column, row);
    }
}

class MySqlRows final : public RowStream {
public:
    MySqlRows(MySqlStatement statement, const std::vector<SourceField>& fields) : statement_(std::move(statement)) {
        check(mysql_stmt_execute(statement_.get()));
        const MySqlResult description(mysql_stmt_result_metadata(statement_.get()), mysql_free_result);
        for (const SourceField& field : fields) cells_.push_back({field, mysql_fetch_field(description.get())->type});
        bind();
    }

    void fill(Batch& batch) override {
        while (!batch.is_full() && fetch()) {
            std::size_t bytes = 0;
            for (std::size_t index = 0; index < cells_.size(); ++index) {
                put(cells_[index], batch.column(index), batch.size());
                if (cells_[index].is_null == 0) bytes += cells_[index].length;
            }
            batch.end_row(bytes);
        }
    }

    [[nodiscard]] std::vector<std::string> notes() const override {
        std::vector<std::string> notes;
        for (const Cell& cell : cells_) {
            if (cell.zero_dates == 0) continue;
            notes.push_back(
                fmt::format("{} in '{}' became NULL", counted(cell.zero_dates, "zero date"), cell.field.name));
        }
        return notes;
    }

private:
    void check(int status) const {
        if (status != 0) throw_error_of(statement_.get());
    }

    void bind() {
        std::vector<MYSQL_BIND> bindings;
        bindings.reserve(cells_.size());
        for (Cell& cell : cells_) bindings.push_back(binding_of(cell));
        check(mysql_stmt_bind_result(statement_.get(), bindings.data()));
    }

    bool fetch() {
        if (has_ended_) return false;
        const int status = mysql_stmt_fetch(statement_.get());
        has_ended_ = status == MYSQL_NO_DATA;
        if (status == MYSQL_DATA_TRUNCATED) {
            fetch_long_values();
        } else if (!has_ended_) {
            check(status);
        }
        return !has_ended_;
    }

    void fetch_long_values() {
        bool has_grown = false;
        for (unsigned index = 0; index < cells_.size(); ++index) {
            Cell& cell = cells_[index];
            if (cell.is_null != 0 || cell.bytes.empty() || cell.length <= cell.bytes.size()) continue;
            cell.bytes.resize(cell.length + cell.length / 4);
            MYSQL_BIND binding = binding_of(cell);
            check(mysql_stmt_fetch_column(statement_.get(), &binding, index, 0));
            has_grown = true;
        }
        if (!has_grown) throw Failure("MySQL sent a number that does not fit the type that it had announced");
        bind();
    }

    std::vector<Cell> cells_;
    MySqlStatement statement_;  // Closing it skips the rows that are left, which keeps the snapshot usable.
    bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<RowStream> stream_mysql_rows(MySqlStatement statement, const std::vector<SourceField>& fields) {
    return std::make_unique<MySqlRows>(std::move(statement), fields);
}

}  // namespace tidemark
