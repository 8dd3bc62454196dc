#pragma once

#include <duckdb.h>

#include <utility>

namespace tidemark {

// Owns an object of DuckDB's C API.
template <typename Handle, void (*destroy)(Handle*)>
class DuckDbHandle {
public:
    DuckDbHandle() = default;
    explicit DuckDbHandle(Handle handle) : handle_(handle) {}
    DuckDbHandle(DuckDbHandle&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    DuckDbHandle& operator=(DuckDbHandle&&) = delete;
    ~DuckDbHandle() { destroy(&handle_); }

    [[nodiscard]] Handle get() const { return handle_; }
    Handle* address() { return &handle_; }

private:
    Handle handle_{};
};

using DuckDbChunk = DuckDbHandle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using DuckDbDatabase = DuckDbHandle<duckdb_database, duckdb_close>;
using DuckDbResult = DuckDbHandle<duckdb_result, duckdb_destroy_result>;
using DuckDbSession = DuckDbHandle<duckdb_connection, duckdb_disconnect>;
using DuckDbType = DuckDbHandle<duckdb_logical_type, duckdb_destroy_logical_type>;

}  // namespace tidemark
