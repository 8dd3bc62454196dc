#include "engine/postgres_bulk.h"

#include <fmt/core.h>

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "base/cancellation.h"
#include "engine/postgres_bulk_format.h"
#include "engine/postgres_result.h"

namespace tidemark {
namespace {

class EncodedRows final : public CopyStream {
public:
    EncodedRows(RowStream& rows, const std::vector<Form>& forms)
        : rows_(&rows), forms_(&forms), chunk_(create_chunk(forms)) {}

    void append(std::string& data, std::size_t most_rows) override {
        duckdb_data_chunk_reset(chunk_.get());
        Batch batch(chunk_.get(), *forms_, most_rows);
        rows_->fill(batch);
        duckdb_data_chunk_set_size(chunk_.get(), batch.size());
        encode_copy_rows(chunk_.get(), *forms_, data);
    }

private:
    RowStream* rows_;
    const std::vector<Form>* forms_;
    DuckDbChunk chunk_;
};

// Reads the streams a few pieces ahead of whoever takes them.
class ReadAhead {
public:
    explicit ReadAhead(RowFeed& feed) : reading_(feed.streams.size() + feed.copy_streams.size()) {
        for (const auto& rows : feed.streams) {
            start(*encoders_.emplace_back(std::make_unique<EncodedRows>(*rows, feed.forms)), feed.batch_rows);
        }
        for (const auto& stream : feed.copy_streams) start(*stream, feed.batch_rows);
    }
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;
    ~ReadAhead() {
        for (std::jthread& thread : threads_) thread.request_stop();
    }

    // Empty at the end. Throws what a stream threw.
    std::string take() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return error_ || !pieces_.empty() || reading_ == 0; });
        if (error_) std::rethrow_exception(error_);
        if (pieces_.empty()) return {};
        std::string piece = std::move(pieces_.front());
        pieces_.pop_front();
        changed_.notify_all();
        return piece;
    }

private:
    static constexpr std::size_t most_pieces = 4;

    void start(CopyStream& stream, std::size_t most_rows) {
        threads_.emplace_back([this, &stream, most_rows](const std::stop_token& stop) {
            std::exception_ptr error;
            try {
                read(stream, most_rows, stop);
            } catch (const std::exception&) {
                error = std::current_exception();
            }
            const std::lock_guard lock(mutex_);
            if (!error_) error_ = error;
            --reading_;
            changed_.notify_all();
        });
    }

    void read(CopyStream& stream, std::size_t most_rows, const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            throw_if_cancelled();
            std::string piece;
            stream.append(piece, most_rows);
            std::unique_lock lock(mutex_);
            if (piece.empty() || !changed_.wait(lock, stop, [&] { return pieces_.size() < most_pieces; })) return;
            pieces_.push_back(std::move(piece));
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::string> pieces_;
    std::size_t reading_;
    std::exception_ptr error_;
    std::vector<std::unique_ptr<EncodedRows>> encoders_;
    std::vector<std::jthread> threads_;  // Last, so that they end before anything that they use.
};

// Stops at a broken connection, which the statement's result then reports.
void send_all(PGconn* session, RowFeed& feed) {
    const auto send = [&](std::string_view data) {
        for (; !data.empty(); data.remove_prefix(std::min(data.size(), CopyStream::piece_bytes))) {
            const int size = static_cast<int>(std::min(data.size(), CopyStream::piece_bytes));
            if (PQputCopyData(session, data.data(), size) != 1) return false;
        }
        return true;
    };
    ReadAhead pieces(feed);
    bool is_open = send(copy_header);
    for (std::string piece; is_open && !(piece = pieces.take()).empty();) is_open = send(piece);
    send(copy_trailer);
}

PostgresResult end_copy(PGconn* session, const char* reason) {
    PQputCopyEnd(session, reason);
    PostgresResult result(PQgetResult(session), PQclear);
    while (PQstatus(session) == CONNECTION_OK && PostgresResult(PQgetResult(session), PQclear)) {
    }
    return result;
}

}  // namespace

std::int64_t feed_postgres(PGconn* session, const std::string& statement, RowFeed& feed) {
    const PostgresResult begun(PQexec(session, statement.c_str()), PQclear);
    if (PQresultStatus(begun.get()) != PGRES_COPY_IN) throw error_of(session, begun.get(), statement);
    try {
        send_all(session, feed);
    } catch (const std::exception&) {
        end_copy(session, "the source failed");
        throw;
    }
    const PostgresResult result = end_copy(session, nullptr);
    if (PQresultStatus(result.get()) == PGRES_COMMAND_OK) return std::strtoll(PQcmdTuples(result.get()), nullptr, 10);

    const DatabaseError error = error_of(session, result.get(), statement);
    // Only the context names the row and the column.
    const char* context = PQresultErrorField(result.get(), PG_DIAG_CONTEXT);
    if (context == nullptr) throw DatabaseError(error);
    throw DatabaseError(fmt::format("{} ({})", error.what(), context), {},
                        error.is_about_a_value() ? DatabaseError::Cause::Value : DatabaseError::Cause::Other);
}

}  // namespace tidemark
