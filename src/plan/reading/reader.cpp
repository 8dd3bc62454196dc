#include "plan/reading/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/reading/mark.h"
#include "plan/reading/raw_window.h"
#include "plan/reading/reconcile.h"
#include "sql/conversion.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

using Consume = std::function<void(const Window&)>;

std::optional<Sql> requested_time(const Dialect& dialect, const std::optional<std::string>& text) {
    const auto time = text ? parse_timestamp(*text) : std::nullopt;
    return time ? std::optional(dialect.timestamp(*time)) : std::nullopt;
}

Sql requested_bound(const NodePlanner& planner, const Read& read, const std::optional<std::string>& text) {
    if (!text) return {};
    const auto time = requested_time(planner.dialect, text);
    const bool by_time = !read.cursor_type || read.cursor_type->is_time();
    if (by_time != time.has_value()) {
        throw Refusal(fmt::format("the window's end '{}' does not suit the cursor of {}", *text, read.source.subject),
                      by_time ? "give --batch-start and --batch-end as times"
                              : "give --batch-start and --batch-end as whole numbers");
    }
    if (!read.cursor_type) return {};
    return time ? as_cursor_time(planner.dialect, *time, *read.cursor_type)
                : planner.dialect.cast(Sql::literal(*text), Type::decimal(38, 0));
}

Sql requested_window(const NodePlanner& planner, const Read& read) {
    const WindowEnds ends = requested_ends(planner, read);
    const auto limit = [&](const Sql& comparison, const Sql& end) {
        return end.empty() ? end : Sql::join({cursor_of(read), comparison, end}, " ");
    };
    return all_of({limit(sql(">="), ends.start), limit(sql("<"), ends.end)});
}

void read_whole(NodePlanner& planner, const Read& read, const Mark& mark, const Consume& consume) {
    planner.plan.reasons.push_back(fmt::format("compares all of {}", read.source.subject));
    Window window{.rows = read.source.relation, .is_whole = true};
    if (read.windowed)
        window.redefined = planner.steps.measure("redefined", Type::boolean(), mark.is_redefined(), mark.from());
    if (read.is_costly) window.rows = planner.steps.stage("source", select_all(read.source.relation)).table;
    consume(window);
    mark.update({});
}

void read_changes(NodePlanner& planner, const Read& read, const Mark& mark, const Consume& consume) {
    const std::string& subject = read.source.subject;
    const bool builds_on_last = mark.is_current() && !planner.planning.request.full_refresh;
    if (builds_on_last && planner.node.block == nullptr &&
        planner.inputs.changed_among(read.source.input_nodes).empty()) {
        planner.plan.reasons.push_back(fmt::format("skips {}, which has not changed", subject));
        // The writers still declare their tables.
        planner.steps.collect([&] { consume({read.source.relation}); });
        mark.update({});
    } else if (const auto narrowed = builds_on_last && read.narrow ? read.narrow() : std::nullopt) {
        planner.plan.reasons.push_back(fmt::format("reads only the changed part of {}", subject));
        const Sql rows = planner.steps.stage("changed", select_all(narrowed->rows)).table;
        consume({.rows = rows, .is_whole = true, .scope = narrowed->scope, .is_routine = mark.is_routine()});
        mark.update({});
    } else {
        read_whole(planner, read, mark, consume);
    }
}

void read_raw_window(NodePlanner& planner, const Read& read, const Mark& mark, const Consume& consume) {
    const Dialect& dialect = planner.dialect;
    const LoadRequest& request = planner.planning.request;
    requested_ends(planner, read);
    const Sql restarts =
        request.batch_start ? boolean(false) : any_of({mark.is_redefined(), boolean(request.full_refresh)});
    const Sql from = sql(
        "CASE WHEN {restarts} THEN {beginning} ELSE {start} END",
        {{"restarts", restarts}, {"beginning", beginning_of_time(dialect)}, {"start", batch_start(planner, sql("m"))}});

    StepBuilder::Measurement window(planner.steps);
    const Fact redefined = window.add("redefined", Type::boolean(), mark.is_redefined());
    const Fact start = window.add("batch_start", Type::text(), dialect.rfc3339(from));
    const Fact end = window.add("batch_end", Type::text(), dialect.rfc3339(batch_end(planner, read.clocks.safe_clock)));
    window.take(mark.from());

    const Sql condition = bracketed(with_typed_instants(with_quoted_placeholders(read.reading.batch_expression->text),
                                                        {batch_start_placeholder, batch_end_placeholder}, dialect));
    const Staged rows =
        planner.steps.stage("window", rows_where(read, condition), {},
                            {{std::string(batch_start_placeholder), start}, {std::string(batch_end_placeholder), end}});
    consume({.rows = rows.table, .redefined = redefined, .is_routine = mark.is_routine()});
    if (!request.has_window()) mark.update({});
}

void read_requested_window(NodePlanner& planner, const Read& read, const Consume& consume) {
    planner.plan.reasons.push_back(fmt::format("reads the given window of {}", read.source.subject));
    consume({planner.steps.stage("window", rows_where(read, requested_window(planner, read))).table});
}

void read_above_mark(NodePlanner& planner, const Read& read, const Mark& mark, const Consume& consume) {
    planner.plan.reasons.push_back(mark.reason());
    const ReadPosition position = mark.measure();
    const bool is_routine = mark.is_routine();
    const Reconciled reconciled = read.reading.reconcile.when == Reconcile::When::Never
                                      ? Reconciled{stage_window(planner, read, position)}
                                      : reconcile(planner, read, position, is_routine);
    consume({.rows = reconciled.window,
             .redefined = position.redefined,
             .reconciling = position.reconciling,
             .is_routine = is_routine});
    if (reconciled.remember) reconciled.remember();
    mark.advance(position, reconciled.window, reconciled.source_rows);
}

}  // namespace

void read_source(NodePlanner& planner, const Read& read, const std::function<void(const Window&)>& consume) {
    const Mark mark(planner, read);
    const bool has_window = read.windowed && read.reading.batch_expression;
    if (read.is_tracked && !(has_window && (read.reading.has_raw_window() || planner.planning.request.has_window()))) {
        read_changes(planner, read, mark, consume);
    } else if (!has_window) {
        read_whole(planner, read, mark, consume);
    } else if (read.reading.has_raw_window()) {
        planner.plan.reasons.push_back(fmt::format("reads {} by its batch_expression", read.source.subject));
        read_raw_window(planner, read, mark, consume);
    } else if (planner.planning.request.has_window()) {
        if (!read.is_tracked) keep_seen_rows(planner, read);
        read_requested_window(planner, read, consume);
    } else {
        read_above_mark(planner, read, mark, consume);
    }
}

WindowEnds requested_ends(const NodePlanner& planner, const Read& read) {
    const LoadRequest& request = planner.planning.request;
    return {requested_bound(planner, read, request.batch_start), requested_bound(planner, read, request.batch_end)};
}

Sql batch_start(const NodePlanner& planner, const Sql& mark) {
    const Sql stored = sql("coalesce({mark}.safe_clock, {beginning})",
                           {{"mark", mark}, {"beginning", beginning_of_time(planner.dialect)}});
    return requested_time(planner.dialect, planner.planning.request.batch_start).value_or(stored);
}

Sql batch_end(const NodePlanner& planner, const Sql& safe_clock) {
    return requested_time(planner.dialect, planner.planning.request.batch_end).value_or(safe_clock);
}

Sql safe_clock_of(const NodePlanner& planner, const Provided* table) {
    const Node* node = table == nullptr ? nullptr : &planner.planning.graph.nodes[table->node];
    if (node == nullptr || !std::holds_alternative<ExtractedNode>(node->content)) return occasion::safe_clock;
    return sql("coalesce((SELECT max(safe_clock) FROM {marks} WHERE node = {node}), {own})",
               {{"marks", occasion::others_marks},
                {"node", Sql::literal(node_id(*node, planner.planning.project))},
                {"own", occasion::safe_clock}});
}

}  // namespace tidemark
