#include "engine/duckdb_query.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/cancellation.h"
#include "base/text.h"
#include "engine/duckdb_vector.h"
#include "engine/script.h"

namespace tidemark {
namespace {

// With `errors_as_json`, a report is an object, which a parser's error has a few words in front of.
DatabaseError read_error(const std::string& report, std::string_view statement, std::size_t prefix_size) {
    const auto fields = nlohmann::json::parse(report.substr(std::min(report.find('{'), report.size())), nullptr, false);
    if (!fields.contains("exception_message")) return DatabaseError(report.substr(0, report.find("\n\nLINE ")));
    const std::string message = fields.value("exception_message", "");
    const std::string position = fields.value("position", "");
    const std::string type = fields.value("exception_type", "");
    const bool about_a_value = type == "Conversion" || type == "Out of Range" || type == "Invalid Input";
    const auto cause = about_a_value ? DatabaseError::Cause::Value : DatabaseError::Cause::Other;
    if (position.empty()) return DatabaseError(message, {}, cause);
    std::size_t offset = std::stoull(position);
    if (fields.value("error_subtype", "") == "SYNTAX_ERROR") offset = byte_of_character(statement, offset);
    if (offset < prefix_size || offset > statement.size()) return DatabaseError(message, {}, cause);
    return DatabaseError(message, offset - prefix_size, cause);
}

// The C API cannot cast a vector, and not every statement can be put in a subquery that does. So a finished result is
// read back through a table function, which is bound on the thread that sets this.
thread_local duckdb_result* result_to_read = nullptr;

void bind_result_reader(duckdb_bind_info bind) {
    if (result_to_read == nullptr) return duckdb_bind_set_error(bind, "tidemark_result is for Tidemark's own use");
    for (idx_t column = 0; column < duckdb_column_count(result_to_read); ++column) {
        const DuckDbType type(duckdb_column_logical_type(result_to_read, column));
        duckdb_bind_add_result_column(bind, std::to_string(column).c_str(), type.get());
    }
    duckdb_bind_set_bind_data(bind, result_to_read, nullptr);
}

void read_result_chunk(duckdb_function_info call, duckdb_data_chunk output) {
    const DuckDbChunk chunk(duckdb_fetch_chunk(*static_cast<duckdb_result*>(duckdb_function_get_bind_data(call))));
    if (chunk.get() == nullptr) return;
    for (idx_t column = 0; column < duckdb_data_chunk_get_column_count(output); ++column) {
        duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, column),
                                       duckdb_data_chunk_get_vector(chunk.get(), column));
    }
    duckdb_data_chunk_set_size(output, duckdb_data_chunk_get_size(chunk.get()));
}

DuckDbResult cast_to_text(duckdb_connection session, DuckDbResult& result) {
    struct Reading {
        explicit Reading(duckdb_result* source) { result_to_read = source; }
        ~Reading() { result_to_read = nullptr; }
    } const reading(result.address());
    return run_on_duckdb(session, "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM tidemark_result()");
}

using ReadText = std::string (*)(const DuckDbVector&, idx_t);

template <typename Integer>
std::string integer_text(const DuckDbVector& column, idx_t row) {
    return std::to_string(column.at<Integer>(row));
}

// Null for a type whose text form is left to DuckDB, at the price of a second query.
ReadText text_reader(duckdb_type type) {
    switch (type) {
        case DUCKDB_TYPE_VARCHAR:
            return [](const DuckDbVector& column, idx_t row) { return std::string(column.text(row)); };
        case DUCKDB_TYPE_BOOLEAN:
            return [](const DuckDbVector& column, idx_t row) {
                return std::string(column.at<bool>(row) ? "true" : "false");
            };
        case DUCKDB_TYPE_INTEGER:
            return integer_text<std::int32_t>;
        case DUCKDB_TYPE_BIGINT:
            return integer_text<std::int64_t>;
        default:
            return nullptr;
    }
}

void send_rows(DuckDbResult& result, const std::vector<ReadText>& readers, RowSink& sink) {
    Row values(readers.size());
    while (true) {
        const DuckDbChunk chunk(duckdb_fetch_chunk(result.get()));
        if (chunk.get() == nullptr) return;
        std::vector<DuckDbVector> columns;
        for (idx_t at = 0; at < readers.size(); ++at)
            columns.emplace_back(duckdb_data_chunk_get_vector(chunk.get(), at));
        for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk.get()); ++row) {
            for (idx_t at = 0; at < readers.size(); ++at) {
                values[at] = columns[at].is_null(row) ? Value() : readers[at](columns[at], row);
            }
            sink.row(values);
        }
    }
}

}  // namespace

DuckDbResult run_on_duckdb(duckdb_connection session, const std::string& text, std::string_view prefix) {
    const std::string statement = std::string(prefix) + text;
    throw_if_cancelled();
    const OnCancel stop([session] { duckdb_interrupt(session); });
    DuckDbResult result;
    if (duckdb_query(session, statement.c_str(), result.address()) == DuckDBError) {
        throw_if_cancelled();
        const char* report = duckdb_result_error(result.address());
        throw read_error(report == nullptr ? "DuckDB gave no reason" : report, statement, prefix.size());
    }
    return result;
}

void send_as_text(duckdb_connection session, DuckDbResult& result, RowSink& sink) {
    std::vector<std::string> names;
    std::vector<ReadText> readers;
    for (idx_t column = 0; column < duckdb_column_count(result.address()); ++column) {
        names.emplace_back(duckdb_column_name(result.address(), column));
        readers.push_back(text_reader(duckdb_column_type(result.address(), column)));
    }
    const bool needs_cast = std::find(readers.begin(), readers.end(), nullptr) != readers.end();
    if (needs_cast) readers.assign(readers.size(), text_reader(DUCKDB_TYPE_VARCHAR));
    DuckDbResult readable = needs_cast ? cast_to_text(session, result) : std::move(result);
    sink.begin(names);
    send_rows(readable, readers, sink);
}

void register_result_reader(duckdb_connection session) {
    const DuckDbHandle<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
    duckdb_table_function_set_name(function.get(), "tidemark_result");
    duckdb_table_function_set_bind(function.get(), bind_result_reader);
    duckdb_table_function_set_init(function.get(), [](duckdb_init_info scan) { duckdb_init_set_max_threads(scan, 1); });
    duckdb_table_function_set_function(function.get(), read_result_chunk);
    if (duckdb_register_table_function(session, function.get()) == DuckDBError) {
        throw Failure("DuckDB refused the function tidemark_result");
    }
}

}  // namespace tidemark
