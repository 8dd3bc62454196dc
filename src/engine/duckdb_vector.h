#pragma once

#include <duckdb.h>

#include <cstdint>
#include <string_view>

namespace tidemark {

// Reads one column of a chunk in place. The C API has a function for each of these, but a call per value is too slow.
class DuckDbVector {
public:
    explicit DuckDbVector(duckdb_vector vector)
        : data_(duckdb_vector_get_data(vector)), validity_(duckdb_vector_get_validity(vector)) {}

    [[nodiscard]] bool is_null(idx_t row) const {
        return validity_ != nullptr && ((validity_[row / 64] >> (row % 64)) & 1U) == 0;
    }

    template <typename Stored>
    [[nodiscard]] const Stored& at(idx_t row) const {
        return static_cast<const Stored*>(data_)[row];
    }

    [[nodiscard]] std::string_view text(idx_t row) const {
        const auto& value = at<duckdb_string_t>(row).value;
        const bool inlined = value.inlined.length <= sizeof value.inlined.inlined;
        return {inlined ? value.inlined.inlined : value.pointer.ptr, value.inlined.length};
    }

private:
    const void* data_;
    const std::uint64_t* validity_;
};

}  // namespace tidemark
