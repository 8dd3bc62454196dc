#include "engine/batch.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"

// DuckDB 1.5 has these, but the header that it is built with may be older.
extern "C" {
duckdb_error_data duckdb_valid_utf8_check(const char* str, idx_t len);
void duckdb_unsafe_vector_assign_string_element_len(duckdb_vector vector, idx_t index, const char* str, idx_t str_len);
}

namespace tidemark {
namespace {

using Kind = Form::Kind;

constexpr std::pair<Type::Kind, Kind> plain_kinds[] = {
    {Type::Kind::Boolean, Kind::Boolean},     {Type::Kind::Bytes, Kind::Bytes},
    {Type::Kind::Date, Kind::Date},           {Type::Kind::Time, Kind::Time},
    {Type::Kind::Timestamp, Kind::Timestamp}, {Type::Kind::ZonedTimestamp, Kind::ZonedTimestamp},
    {Type::Kind::Uuid, Kind::Uuid},
};

duckdb_type type_id(const Form& form) {
    const auto by_sign = [&](duckdb_type plain, duckdb_type positive) { return form.is_unsigned ? positive : plain; };
    switch (form.kind) {
        case Kind::Boolean:
            return DUCKDB_TYPE_BOOLEAN;
        case Kind::Integer:
            if (form.precision <= 8) return by_sign(DUCKDB_TYPE_TINYINT, DUCKDB_TYPE_UTINYINT);
            if (form.precision <= 16) return by_sign(DUCKDB_TYPE_SMALLINT, DUCKDB_TYPE_USMALLINT);
            if (form.precision <= 32) return by_sign(DUCKDB_TYPE_INTEGER, DUCKDB_TYPE_UINTEGER);
            return by_sign(DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_UBIGINT);
        case Kind::Float:
            return form.precision == 32 ? DUCKDB_TYPE_FLOAT : DUCKDB_TYPE_DOUBLE;
        case Kind::Decimal:
            return DUCKDB_TYPE_DECIMAL;
        case Kind::Bytes:
            return DUCKDB_TYPE_BLOB;
        case Kind::Date:
            return DUCKDB_TYPE_DATE;
        case Kind::Time:
            return DUCKDB_TYPE_TIME;
        case Kind::Timestamp:
            return DUCKDB_TYPE_TIMESTAMP;
        case Kind::ZonedTimestamp:
            return DUCKDB_TYPE_TIMESTAMP_TZ;
        case Kind::Interval:
            return DUCKDB_TYPE_INTERVAL;
        case Kind::Uuid:
            return DUCKDB_TYPE_UUID;
        case Kind::Text:
            break;
    }
    return DUCKDB_TYPE_VARCHAR;
}

Form element_of(Form form) {
    --form.dimensions;
    return form;
}

}  // namespace

Form form_of(const Type& type) {
    switch (type.kind) {
        case Type::Kind::Integer:
            return type.precision > 64 ? Form{} : Form{Kind::Integer, type.precision, 0, type.is_unsigned};
        case Type::Kind::Float:
            return {Kind::Float, type.precision};
        case Type::Kind::Decimal: {
            const bool fits =
                type.precision >= 1 && type.precision <= 38 && type.scale >= 0 && type.scale <= type.precision;
            return fits ? Form{Kind::Decimal, type.precision, type.scale} : Form{};
        }
        case Type::Kind::Other:
            return {same_name(type.spelling, "interval") ? Kind::Interval : Kind::Text};
        default:
            break;
    }
    if (type.is_time() && type.precision > 6) return {};
    for (const auto& [type_kind, kind] : plain_kinds) {
        if (type_kind == type.kind) return {kind};
    }
    return {};
}

Type type_of(const Form& form) {
    if (form.kind == Kind::Integer) return {Type::Kind::Integer, form.precision, 0, form.is_unsigned};
    if (form.kind == Kind::Float) return Type::floating(form.precision);
    if (form.kind == Kind::Decimal) return Type::decimal(form.precision, form.scale);
    if (form.kind == Kind::Interval) return {.spelling = "INTERVAL"};
    const bool has_fraction =
        form.kind == Kind::Time || form.kind == Kind::Timestamp || form.kind == Kind::ZonedTimestamp;
    for (const auto& [type_kind, kind] : plain_kinds) {
        if (kind == form.kind) return {type_kind, has_fraction ? 6 : 0};
    }
    return Type::text();
}

DuckDbType duckdb_type_of(const Form& form) {
    if (form.dimensions > 0) return DuckDbType(duckdb_create_list_type(duckdb_type_of(element_of(form)).get()));
    if (form.kind != Kind::Decimal) return DuckDbType(duckdb_create_logical_type(type_id(form)));
    return DuckDbType(
        duckdb_create_decimal_type(static_cast<std::uint8_t>(form.precision), static_cast<std::uint8_t>(form.scale)));
}

int number_bytes(const Form& form) {
    const int precision = form.precision;
    if (form.kind == Kind::Decimal) return precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
    return precision <= 8 ? 1 : precision <= 16 ? 2 : precision <= 32 ? 4 : 8;
}

BatchColumn::BatchColumn(duckdb_vector vector, const Form& form)
    : vector_(vector), data_(duckdb_vector_get_data(vector)), form_(form), width_(number_bytes(form)) {
    if (form.dimensions > 0) {
        elements_ = std::make_unique<BatchColumn>(duckdb_list_vector_get_child(vector), element_of(form));
    }
}

void BatchColumn::set_null(idx_t row) {
    if (validity_ == nullptr) {
        duckdb_vector_ensure_validity_writable(vector_);
        validity_ = duckdb_vector_get_validity(vector_);
    }
    validity_[row / 64] &= ~(1ULL << (row % 64));
}

bool BatchColumn::set_text(idx_t row, std::string_view text) {
    const DuckDbHandle<duckdb_error_data, duckdb_destroy_error_data> error(
        duckdb_valid_utf8_check(text.data(), text.size()));
    if (error.get() == nullptr) set_bytes(row, text);
    return error.get() == nullptr;
}

void BatchColumn::set_bytes(idx_t row, std::string_view bytes) {
    duckdb_string_t value{};
    if (bytes.size() > sizeof value.value.inlined.inlined) {
        return duckdb_unsafe_vector_assign_string_element_len(vector_, row, bytes.data(), bytes.size());
    }
    value.value.inlined.length = static_cast<std::uint32_t>(bytes.size());
    bytes.copy(value.value.inlined.inlined, bytes.size());
    put(row, value);
}

idx_t BatchColumn::set_list(idx_t row, idx_t length) {
    const idx_t first = duckdb_list_vector_get_size(vector_);
    duckdb_list_vector_reserve(vector_, first + length);
    duckdb_list_vector_set_size(vector_, first + length);
    // Reserving may have moved both.
    elements_->data_ = duckdb_vector_get_data(elements_->vector_);
    elements_->validity_ = nullptr;
    put(row, duckdb_list_entry{first, length});
    return first;
}

Batch::Batch(duckdb_data_chunk chunk, const std::vector<Form>& forms, std::size_t most_rows)
    : most_rows_(std::min<idx_t>(most_rows, duckdb_vector_size())) {
    columns_.reserve(forms.size());
    for (const Form& form : forms) columns_.emplace_back(duckdb_data_chunk_get_vector(chunk, columns_.size()), form);
}

DuckDbChunk create_chunk(const std::vector<Form>& forms) {
    std::vector<DuckDbType> owned;
    std::vector<duckdb_logical_type> types;
    for (const Form& form : forms) types.push_back(owned.emplace_back(duckdb_type_of(form)).get());
    return DuckDbChunk(duckdb_create_data_chunk(types.data(), types.size()));
}

}  // namespace tidemark
