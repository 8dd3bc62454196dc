#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "plan/catalog.h"
#include "plan/draft/draft.h"
#include "plan/ledger.h"
#include "plan/steps.h"
#include "project/project.h"

namespace tidemark {

// What the command line asks of every load.
struct LoadRequest {
    bool full_refresh = false;
    bool allow_shrink = false;
    // The ends of a window to load in place of the watermark's: times in UTC, or whole numbers.
    std::optional<std::string> batch_start;
    std::optional<std::string> batch_end;

    // The deployment must then hold whatever the warehouse already has, and be safe to repeat.
    bool is_for_scripts = false;

    // Only the problems and the objects are wanted, so the steps may be left incomplete.
    bool is_for_checking = false;

    // The reasons also say how later loads would go, which takes work that a run has no use for.
    bool looks_ahead = false;

    // Whether loads report some of the keys that they write.
    bool lists_keys = false;

    Timestamp run_time = clock_now();

    [[nodiscard]] bool has_window() const { return batch_start || batch_end; }
};

// Everything that planning a node looks at.
struct Planning {
    const Project& project;
    const Graph& graph;
    const Dialect& dialect;
    const LedgerState& ledger;
    const LoadRequest& request;
    Catalog& catalog;
    Outside& outside;
};

// A query that fails if the load failed because of this part of the user's project.
struct Probe {
    Sql query;
    // Where the fault is, given the byte of `query` that the engine pointed at.
    std::function<Span(std::optional<std::size_t>)> place;
    std::string cause;
    std::string fix;
};

struct PublishedObject {
    TableName name;
    Columns columns;
};

struct StateFacts {
    Fact version;
    Fact changes_since;
};

// A load is `announce`, then one transaction of `deploy`, `load` and `index`, or `concede` if that failed.
struct LoadPlan {
    // With an error here, only `announce` and `concede` are whole.
    Diagnostics problems;
    std::vector<std::string> reasons;

    Steps announce;
    std::vector<Sql> pinned;
    Steps deploy;
    Steps load;
    Steps index;
    Steps concede;

    bool is_view = false;
    bool is_skipped = false;
    bool changes_objects = false;
    bool suspends_views = false;
    // Whether the objects should be made even if the load fails, so that they can be read as empty.
    bool deploys_after_failure = false;

    std::vector<Probe> probes;
    std::vector<PublishedObject> published;
    // What a draft needs, on an engine without transactions.
    PlannedTables tables;
    std::string scratch_prefix;
    // A change log whose new rows come from scratch tables alone, so that writing it can wait.
    std::optional<TableName> log_of_keys;
    // The node's state once loaded, where that can be told without a statement of its own.
    std::optional<StateFacts> state;
};

// `discard_history` starts the node from nothing.
LoadPlan plan_load(const Node& node, const Planning& planning, bool discard_history = false);

// How the ledger and the locks name a node. Projects with different schemas can share one ledger.
std::string node_id(const Node& node, const Project& project);

}  // namespace tidemark
