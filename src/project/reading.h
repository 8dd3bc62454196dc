#pragma once

#include <optional>

#include "base/time.h"
#include "project/diagnostics.h"

namespace tidemark {

enum class Ingestion { Full, FullLog, Incremental, Transactional };

constexpr bool reads_by_watermark(Ingestion ingestion) {
    return ingestion == Ingestion::Incremental || ingestion == Ingestion::Transactional;
}

enum class OnMissing { Delete, Keep };

struct Reconcile {
    enum class When { BySize, Always, Never, Every };
    When when = When::BySize;
    Interval every{};
};

// How a source's rows are read and settled. Mapped tables and SQL models spell these settings alike.
struct Reading {
    // A cursor, or a condition when it holds ${BATCH_START} or ${BATCH_END}.
    std::optional<Located> batch_expression;
    std::optional<Interval> lookback;
    Reconcile reconcile;
    std::optional<Located> tie_breaker;
    std::optional<Located> delete_when;
    std::optional<Located> snapshot_by;
    OnMissing on_missing = OnMissing::Delete;
    bool allow_shrink = false;

    [[nodiscard]] bool has_raw_window() const {
        return batch_expression && (batch_expression->text.find("${BATCH_START}") != std::string::npos ||
                                    batch_expression->text.find("${BATCH_END}") != std::string::npos);
    }
    [[nodiscard]] bool has_cursor() const { return batch_expression && !has_raw_window(); }
};

}  // namespace tidemark
