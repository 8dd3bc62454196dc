#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "extract/postgres_session.h"
#include "plan/outside.h"

namespace tidemark {

// Sessions that all see one read-only snapshot, opened as they are needed and up to the connection's cap.
class PostgresSnapshot {
public:
    // The use of one session, which goes back when this ends.
    using Lease = std::unique_ptr<SourceSession, std::function<void(SourceSession*)>>;

    // Those of `tables` that exist and may be read are held against TRUNCATE and ALTER from before the snapshot.
    PostgresSnapshot(PostgresSettings settings, const std::vector<Sql>& tables);

    [[nodiscard]] const SourceClocks& clocks() const { return clocks_; }
    // Waits until a session is free. Throws SourceLost once any has been lost.
    Lease lease();
    // Null if none is free.
    Lease try_lease();

private:
    void begin(SourceSession& session, const Sql& lock_option) const;
    Lease take(std::unique_lock<std::mutex>& lock);
    std::unique_ptr<SourceSession> join() const;
    void give_back(SourceSession* session);

    PostgresSettings settings_;
    std::vector<Sql> pinned_;
    std::string exported_;
    SourceClocks clocks_;

    std::mutex mutex_;
    std::condition_variable freed_;
    std::vector<std::unique_ptr<SourceSession>> idle_;
    int may_open_;
    bool is_lost_ = false;
};

}  // namespace tidemark
