#pragma once

#include "engine/connection.h"

namespace tidemark {

// Keeps a whole result in memory.
class RowCollector final : public RowSink {
public:
    void begin(const std::vector<std::string>& columns) override { result.columns = columns; }
    void row(const Row& row) override { result.rows.push_back(row); }

    Rows result;
};

}  // namespace tidemark
