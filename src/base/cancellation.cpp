#include "base/cancellation.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <thread>

#include "base/errors.h"

namespace tidemark {
namespace {

struct State {
    std::once_flag cancelling;
    std::string reason;  // Written once, before `is_cancelled`.
    std::atomic<bool> is_cancelled = false;
    std::mutex stopping;
    std::set<const std::function<void()>*> stops;
};

// Never destroyed, since its thread lasts until the process ends.
State& state() {
    static auto* const only = new State;
    return *only;
}

thread_local int uninterrupted_scopes = 0;

[[noreturn]] void keep_stopping() {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
        const std::lock_guard lock(state().stopping);
        for (const auto* stop : state().stops) (*stop)();
    }
}

}  // namespace

void cancel(const std::string& reason) {
    std::call_once(state().cancelling, [&] {
        state().reason = reason;
        state().is_cancelled = true;
        std::thread(keep_stopping).detach();
    });
}

std::optional<std::string> cancellation() {
    return state().is_cancelled ? std::optional(state().reason) : std::nullopt;
}

void throw_if_cancelled() {
    if (state().is_cancelled && uninterrupted_scopes == 0) throw Failure(state().reason);
}

OnCancel::OnCancel(std::function<void()> stop) : stop_(std::move(stop)) {
    const std::lock_guard lock(state().stopping);
    if (uninterrupted_scopes == 0) state().stops.insert(&stop_);
}

OnCancel::~OnCancel() {
    const std::lock_guard lock(state().stopping);
    state().stops.erase(&stop_);
}

Uninterrupted::Uninterrupted() {
    ++uninterrupted_scopes;
}

Uninterrupted::~Uninterrupted() {
    --uninterrupted_scopes;
}

}  // namespace tidemark
