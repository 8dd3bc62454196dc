#include "engine/duckdb_bulk.h"

#include <atomic>
#include <exception>
#include <mutex>

#include "engine/duckdb_query.h"

namespace tidemark {
namespace {

struct Scan {
    RowFeed& feed;
    std::atomic<std::size_t> next_stream = 0;
    std::once_flag failed{};
    std::exception_ptr error{};

    RowStream* take_stream() {
        const std::size_t at = next_stream++;
        return at < feed.streams.size() ? feed.streams[at].get() : nullptr;
    }
};

// A thread keeps to one stream until it ends, so that rows which lay together are stored together.
struct ScanThread {
    RowStream* stream = nullptr;
};

// A statement is bound on the thread that runs it.
thread_local Scan* scan_to_bind = nullptr;

void bind_scan(duckdb_bind_info bind) {
    if (scan_to_bind == nullptr) return duckdb_bind_set_error(bind, "tidemark_feed is for Tidemark's own use");
    const RowFeed& feed = scan_to_bind->feed;
    for (std::size_t at = 0; at < feed.forms.size(); ++at) {
        duckdb_bind_add_result_column(bind, feed.names[at].c_str(), duckdb_type_of(feed.forms[at]).get());
    }
    duckdb_bind_set_bind_data(bind, scan_to_bind, nullptr);
}

void begin_scan(duckdb_init_info info) {
    duckdb_init_set_max_threads(info, static_cast<Scan*>(duckdb_init_get_bind_data(info))->feed.streams.size());
}

void begin_thread(duckdb_init_info info) {
    auto thread =
        std::make_unique<ScanThread>(ScanThread{static_cast<Scan*>(duckdb_init_get_bind_data(info))->take_stream()});
    duckdb_init_set_init_data(info, thread.release(), [](void* data) { delete static_cast<ScanThread*>(data); });
}

void read_chunk(duckdb_function_info call, duckdb_data_chunk output) {
    Scan& scan = *static_cast<Scan*>(duckdb_function_get_bind_data(call));
    RowStream*& stream = static_cast<ScanThread*>(duckdb_function_get_local_init_data(call))->stream;
    try {
        Batch batch(output, scan.feed.forms, scan.feed.batch_rows);
        for (; stream != nullptr; stream = scan.take_stream()) {
            stream->fill(batch);
            if (batch.size() > 0) break;
        }
        duckdb_data_chunk_set_size(output, batch.size());
    } catch (const std::exception& error) {
        std::call_once(scan.failed, [&] { scan.error = std::current_exception(); });
        duckdb_function_set_error(call, error.what());
    }
}

}  // namespace

std::int64_t feed_duckdb(duckdb_connection session, const std::string& statement, RowFeed& feed) {
    Scan scan{feed};
    struct Binding {
        explicit Binding(Scan* bound) { scan_to_bind = bound; }
        ~Binding() { scan_to_bind = nullptr; }
    } const binding(&scan);
    try {
        return static_cast<std::int64_t>(duckdb_rows_changed(run_on_duckdb(session, statement).address()));
    } catch (const DatabaseError&) {
        if (scan.error) std::rethrow_exception(scan.error);
        throw;
    }
}

void register_feed_reader(duckdb_connection session) {
    const DuckDbHandle<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
    duckdb_table_function_set_name(function.get(), "tidemark_feed");
    duckdb_table_function_set_bind(function.get(), bind_scan);
    duckdb_table_function_set_init(function.get(), begin_scan);
    duckdb_table_function_set_local_init(function.get(), begin_thread);
    duckdb_table_function_set_function(function.get(), read_chunk);
    if (duckdb_register_table_function(session, function.get()) == DuckDBError) {
        throw Failure("DuckDB refused the function tidemark_feed");
    }
}

}  // namespace tidemark
