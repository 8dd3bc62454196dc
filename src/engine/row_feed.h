#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "engine/batch.h"

namespace tidemark {

// Some of a query's rows. One thread uses it at a time, though not always the same one. It may be destroyed before
// its end, which must leave the source fit for other queries.
class RowStream {
public:
    virtual ~RowStream() = default;

    // Adds rows until the batch is full or none is left. It is not called again once it has added none.
    virtual void fill(Batch& batch) = 0;
    // What the user should know of the rows read so far, such as how many zero dates became NULL.
    [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }
};

// The same, for rows that are already as PostgreSQL's binary COPY has them.
class CopyStream {
public:
    // About how much one call appends.
    static constexpr std::size_t piece_bytes = 256 << 10;

    virtual ~CopyStream() = default;
    // Appends whole rows, without the format's header or trailer. Appends nothing at the end.
    virtual void append(std::string& data, std::size_t most_rows) = 0;
};

// Streams that together give each row once, and may be read at the same time.
struct RowFeed {
    std::vector<std::string> names{};
    std::vector<Form> forms{};
    std::vector<std::unique_ptr<RowStream>> streams{};
    std::vector<std::unique_ptr<CopyStream>> copy_streams{};  // Only for PostgreSQL.
    std::size_t batch_rows = std::numeric_limits<std::size_t>::max();
};

}  // namespace tidemark
