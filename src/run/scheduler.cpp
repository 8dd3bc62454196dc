#include "run/scheduler.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

namespace tidemark {
namespace {

// The nearest included nodes that one reads. A view that is left out still passes its inputs' rows on.
std::set<std::size_t> included_inputs(const Graph& graph, const std::vector<bool>& included, std::size_t node) {
    std::set<std::size_t> found;
    std::set<std::size_t> reached{node};
    std::vector<std::size_t> pending = graph.nodes[node].inputs;
    while (!pending.empty()) {
        const std::size_t at = pending.back();
        pending.pop_back();
        if (!reached.insert(at).second) continue;
        const std::vector<std::size_t>& inputs = graph.nodes[at].inputs;
        if (included[at]) {
            found.insert(at);
        } else {
            pending.insert(pending.end(), inputs.begin(), inputs.end());
        }
    }
    return found;
}

class ReadyNodes {
public:
    ReadyNodes(const Graph& graph, const std::vector<bool>& included)
        : followers_(graph.nodes.size()), waiting_for_(graph.nodes.size()) {
        for (std::size_t at = 0; at < graph.nodes.size(); ++at) {
            if (!included[at]) continue;
            ++unfinished_;
            for (const std::size_t input : included_inputs(graph, included, at)) {
                followers_[input].push_back(at);
                ++waiting_for_[at];
            }
            if (waiting_for_[at] == 0) ready_.insert(at);
        }
    }

    // Waits for a node. Nothing once all have finished.
    std::optional<std::size_t> take() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !ready_.empty() || unfinished_ == 0; });
        if (ready_.empty()) return {};
        return ready_.extract(ready_.begin()).value();
    }

    void finish(std::size_t node) {
        const std::lock_guard lock(mutex_);
        --unfinished_;
        for (const std::size_t follower : followers_[node]) {
            if (--waiting_for_[follower] == 0) ready_.insert(follower);
        }
        // The caller takes the next node itself, and keeps its warm connection busy.
        if (ready_.size() > 1 || unfinished_ == 0) changed_.notify_all();
    }

private:
    std::vector<std::vector<std::size_t>> followers_;
    std::vector<std::ptrdiff_t> waiting_for_;
    std::set<std::size_t> ready_;
    std::size_t unfinished_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
};

}  // namespace

void schedule(const Graph& graph, const std::vector<bool>& included, std::size_t jobs,
              const std::function<void(std::size_t, std::size_t)>& work) {
    ReadyNodes ready(graph, included);
    const auto serve = [&](std::size_t worker) {
        while (const auto node = ready.take()) {
            work(*node, worker);
            ready.finish(*node);
        }
    };
    std::vector<std::jthread> others;
    for (std::size_t worker = 1; worker < jobs; ++worker) others.emplace_back(serve, worker);
    serve(0);
}

}  // namespace tidemark
