#include "run/scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

namespace tidemark {
namespace {

class ReadyNodes {
public:
    ReadyNodes(const Graph& graph, const std::vector<bool>& included)
        : graph_(graph), included_(included), waiting_for_(graph.nodes.size()) {
        for (std::size_t at = 0; at < graph.nodes.size(); ++at) {
            if (!included[at]) continue;
            ++unfinished_;
            const std::vector<std::size_t>& inputs = graph.nodes[at].inputs;
            waiting_for_[at] =
                std::count_if(inputs.begin(), inputs.end(), [&](std::size_t input) { return included[input]; });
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
        for (const std::size_t dependant : graph_.nodes[node].dependants) {
            if (included_[dependant] && --waiting_for_[dependant] == 0) ready_.insert(dependant);
        }
        // The caller takes the next node itself, and keeps its warm connection busy.
        if (ready_.size() > 1 || unfinished_ == 0) changed_.notify_all();
    }

private:
    const Graph& graph_;
    const std::vector<bool>& included_;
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
