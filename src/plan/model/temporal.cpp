#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/model/adoption.h"
#include "plan/model/bound_query.h"
#include "plan/model/strategies.h"
#include "plan/model/tests.h"
#include "plan/reading/binder.h"
#include "plan/reading/row_rules.h"
#include "plan/writers/history/history.h"
#include "sql/expression.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

Column period_column(NodePlanner& planner, const Columns& query, const Located& name, std::string_view setting) {
    const std::vector<std::string> parts = name_parts(name.text);
    Column column{{parts.size() == 1 ? parts.front() : name.text}, Type::timestamp()};
    if (find_column(query, column.name.name) != nullptr) {
        planner.plan.problems.error(name.span.file ? name.span : planner.node.span,
                                    fmt::format("the query already has a column '{}'", column.name.name),
                                    fmt::format("rename it, or set {} inside `temporal`", setting));
    }
    return column;
}

// The time, cursor and copy columns say when a row was seen, and so would make every row look changed.
Columns carried_columns(NodePlanner& planner, const ModelInput& input, const strategy::Temporal& temporal,
                        const std::optional<Column>& time) {
    Columns carried = named_columns(planner, input.source.columns, temporal.ignore, "the ignored column");
    if (time) carried.push_back(*time);
    carried = carried + input.cursor_column() + column_named(input.source.columns, input.reading.snapshot_by);
    return without(input.source.columns, without(input.source.columns, carried));
}

}  // namespace

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Temporal& temporal) {
    const Source& source = input.source;
    const Reading& reading = input.reading;
    const Columns key = named_columns(planner, source.columns, temporal.key, "the key");
    const Columns period{period_column(planner, source.columns, temporal.valid_from, "valid_from_col"),
                         period_column(planner, source.columns, temporal.valid_to, "valid_to_col")};
    const auto time_column =
        temporal.effective_timestamp
            ? named_column(planner, source.columns, *temporal.effective_timestamp, "the effective_timestamp")
            : std::nullopt;
    const Columns carried = without(carried_columns(planner, input, temporal, time_column), key);
    std::optional<Binder> binder = input.bind(planner);
    std::optional<Located> time;
    if (time_column) time = Located{planner.dialect.written(time_column->name), temporal.effective_timestamp->span};
    if (binder && time && binder->bind({&*time})) binder->check_time(time);
    if (planner.plan.problems.has_errors()) return;
    const std::optional<Adoption> adoption = Adoption::prepare(planner, temporal, source.columns, key);
    if (planner.plan.problems.has_errors()) return;

    time = row_time(time, reading, source, *binder);
    const Target target =
        deploy_target(planner, input.source.columns, {Storing::History, key, period, key + Columns{period.front()}});
    const Columns& stored = target.shape.wanted;
    History history{.versions = {.table = target.name,
                                 .key = target.key,
                                 .values = without(target.columns, key + carried),
                                 .carried = target.stored(carried),
                                 .valid_from = stored[stored.size() - 2],
                                 .valid_to = stored.back(),
                                 .others = without(target.shape.all, target.shape.wanted)},
                    .ingestion = temporal.ingestion,
                    .dating = time ? Dating::ByRow : Dating::ByRunTime,
                    .on_missing = reading.on_missing,
                    .has_deletion_rows = reading.delete_when.has_value(),
                    .guard = input.guard()};
    if (const auto tie = tie_breaker_of(reading, time))
        history.tie_breaker = TieBreaker{bracketed(tie->text), binder->type_of(*tie)};
    if (reading.snapshot_by) history.copies.emplace();
    if (temporal.initial_valid_from) history.first_date = planner.dialect.timestamp(*temporal.initial_valid_from);

    if (adoption) adoption->fill(planner, history);

    const Sql further =
        commas({aliased(time ? time_of(planner, *time, *binder) : occasion::run_time, {"_tm_time"}),
                aliased(is_deletion(planner.dialect, reading), {"_tm_deleted"}),
                reading.snapshot_by ? aliased(time_of(planner, *reading.snapshot_by, *binder), {"_tm_copy"}) : Sql()});
    Read read = input.read(planner, *binder, key);
    read.windowed = reads_by_watermark(temporal.ingestion);
    read.definition +=
        fmt::format("\n{} {} {}", static_cast<int>(temporal.ingestion), time ? time->text : "", listed(carried).text());
    if (time) read.identity.push_back(bracketed(time->text));
    read_source(planner, read, [&](const Window& window) {
        history.redefined = window.redefined;
        history.scope = window.scope;
        history.is_routine = window.is_routine;
        write_history(planner, history, target.typed(window.rows, source.alias, further));
    });
    run_tests(planner, {target.name, target.shape.all, target.key, history.versions.valid_to});
}

}  // namespace tidemark
