#include "plan/reading/mark.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/columns.h"
#include "sql/conversion.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

constexpr std::int64_t small_source_rows = 1'000'000;

std::string definition_of(const NodePlanner& planner, const Read& read) {
    return digest(fmt::format("{}\n{}\n{}", read.definition, nulls(planner.dialect, read.source.columns).text(),
                              planner.planning.project.warehouse.timezone));
}

// A time without a zone may have been stamped in UTC or in the session's zone, so the earlier reading holds.
Sql safe_clock_as(const NodePlanner& planner, const ReadClocks& clocks, const Type& cursor) {
    Sql local = clocks.local_safe_clock;
    if (local.empty() && planner.planning.project.warehouse.timezone != "UTC") {
        local = planner.dialect.to_local(planner.dialect.from_utc(clocks.safe_clock), Type::zoned_timestamp());
    }
    if (cursor.kind == Type::Kind::ZonedTimestamp || local.empty())
        return as_cursor_time(planner.dialect, clocks.safe_clock, cursor);
    return planner.dialect.least({clocks.safe_clock, local});
}

}  // namespace

std::chrono::seconds reconciling_period(const Reconcile& reconcile) {
    return reconcile.when == Reconcile::When::Every ? approximate_length(reconcile.every) : std::chrono::days(1);
}

Sql cursor_of(const Read& read) {
    return bracketed(read.reading.batch_expression->text);
}

Sql rows_where(const Read& read, const Sql& condition) {
    const Sql cursor = read.cursor_type ? sql("{cursor} AS _tm_cursor", {{"cursor", cursor_of(read)}}) : Sql();
    return sql("SELECT {columns}\nFROM {source} AS {alias}\nWHERE {condition}",
               {{"columns", commas({listed(read.needed), cursor})},
                {"source", read.source.relation},
                {"alias", read.source.alias},
                {"condition", all_of({read.filter, condition})}});
}

Sql as_cursor_time(const Dialect& dialect, const Sql& utc, const Type& cursor) {
    return cursor.kind == Type::Kind::ZonedTimestamp ? dialect.from_utc(utc) : utc;
}

Mark::Mark(NodePlanner& planner, const Read& read)
    : planner_(&planner), read_(&read), definition_(definition_of(planner, read)) {
    planner.deployment.mark(read.mark_name);
}

Sql Mark::is_mine() const {
    return all_of({planner_->is_mine(), sql("source = {name}", {{"name", Sql::literal(read_->mark_name)}})});
}

Sql Mark::from() const {
    return sql("FROM {marks} AS m WHERE {mine}", {{"marks", planner_->ledger.marks}, {"mine", is_mine()}});
}

Sql Mark::is_redefined() const {
    return sql("{stored} IS DISTINCT FROM {definition}",
               {{"stored", field("definition")}, {"definition", Sql::literal(definition_)}});
}

Sql Mark::field(const char* name) const {
    if (!is_routine()) return column_of(sql("m"), {name});
    const Columns& columns = ledger_columns(planner_->ledger.marks);
    const Column* column = find_column(columns, name);
    return planner_->dialect.typed_literal(stored()->row.at(static_cast<std::size_t>(column - columns.data())),
                                           column->type);
}

Sql Mark::cursor_definition() const {
    return Sql::literal(fmt::format("{} {}", normalized(read_->reading.batch_expression->text),
                                    planner_->dialect.type_name(*read_->cursor_type).text()));
}

std::vector<std::string> Mark::input_ids() const {
    const Planning& planning = planner_->planning;
    std::vector<std::string> ids;
    for (const std::size_t input : read_->source.input_nodes) {
        const Node& node = planning.graph.nodes[input];
        if (!node.is_written_outside()) ids.push_back(node_id(node, planning.project));
    }
    return ids;
}

// Versions only ever rise, so their sum changes whenever one of them does.
Sql Mark::inputs_version() const {
    const std::vector<std::string> ids = input_ids();
    if (ids.empty() || is_routine()) {
        std::int64_t sum = 0;
        for (const auto& [id, state] : planner_->planning.catalog.states_of(ids)) sum += state.version;
        return Sql::number(sum);
    }
    return sql("(SELECT coalesce(sum(version), 0) FROM {nodes} WHERE node IN ({ids}))",
               {{"nodes", occasion::others_nodes}, {"ids", commas(each(ids, Sql::literal))}});
}

Sql Mark::reconciling_is_due() const {
    const Reconcile& reconcile = read_->reading.reconcile;
    if (reconcile.when == Reconcile::When::Never) return boolean(false);
    if (reconcile.when == Reconcile::When::Always) return boolean(true);
    const bool by_size = reconcile.when == Reconcile::When::BySize;
    const Interval every{reconciling_period(reconcile).count(), Interval::Unit::Second};
    const Sql overdue =
        sql("coalesce({now} >= {due} OR {now} < {last}, TRUE)",
            {{"now", occasion::run_time},
             {"last", field("reconciled_at")},
             {"due", planner_->dialect.shifted(field("reconciled_at"), Type::timestamp(), Direction::Later, every)}});
    if (!by_size) return overdue;
    return any_of({overdue, sql("{doubt} IS NOT NULL", {{"doubt", read_->clocks.doubt}}),
                   sql("coalesce({rows}, 0) < {small}",
                       {{"rows", field("source_rows")}, {"small", Sql::number(small_source_rows)}})});
}

const MarkRecord* Mark::stored() const {
    const auto& marks = planner_->record.marks;
    const auto found = std::find_if(marks.begin(), marks.end(),
                                    [&](const MarkRecord& mark) { return mark.source == read_->mark_name; });
    return found == marks.end() ? nullptr : &*found;
}

bool Mark::is_current() const {
    const bool is_whole = planner_->record.definition == planner_->definition() && planner_->deployment.is_intact() &&
                          !planner_->deployment.has_changes();
    return is_whole && stored() != nullptr && stored()->definition == definition_;
}

bool Mark::is_routine() const {
    const bool is_routine = planner_->may_trust_ledger() && !planner_->planning.request.full_refresh && is_current();
    planner_->relies_on_marks = planner_->relies_on_marks || is_routine;
    return is_routine;
}

std::string Mark::reason() const {
    const MarkRecord* stored = this->stored();
    const std::string& subject = read_->source.subject;
    if (planner_->planning.request.full_refresh) return fmt::format("reads all of {}, as --full-refresh asks", subject);
    if (stored == nullptr || !stored->mark || planner_->discard_history) {
        return fmt::format("reads all of {}, which has no watermark yet", subject);
    }
    if (stored->definition != definition_)
        return fmt::format("reads all of {}, since its definition or columns changed", subject);
    return fmt::format("reads {} from {} = {}", subject, read_->reading.batch_expression->text, *stored->mark);
}

ReadPosition Mark::measure() const {
    const Dialect& dialect = planner_->dialect;
    const Type& type = *read_->cursor_type;
    const Sql kept = dialect.cast(
        sql("CASE WHEN {stored} = {cursor} THEN {mark} END",
            {{"stored", field("cursor_definition")}, {"cursor", cursor_definition()}, {"mark", field("mark")}}),
        type);
    const Sql ignored =
        any_of({is_redefined(), boolean(planner_->planning.request.full_refresh),
                sql("{seen} IS DISTINCT FROM {now}", {{"seen", field("inputs_version")}, {"now", inputs_version()}})});
    Sql start = sql("CASE WHEN NOT {ignored} THEN {kept} END", {{"ignored", ignored}, {"kept", kept}});
    const Sql everything = sql("{start} IS NULL", {{"start", start}});
    // The lookback may lead below an unsigned or narrow cursor's range, or into the middle of a date's day.
    Type start_type = type;
    if (const auto& lookback = read_->reading.lookback; lookback && lookback->amount > 0) {
        if (!type.is_time())
            start_type =
                type.precision < 64 && type.kind == Type::Kind::Integer ? Type::integer() : Type::decimal(38, 0);
        start = dialect.cast(
            dialect.shifted(dialect.cast(start, start_type), start_type, Direction::Earlier, *lookback), start_type);
    }

    StepBuilder::Measurement facts(planner_->steps);
    const ReadPosition position{
        .kept = facts.add("mark", type, kept),
        .start = facts.add("window_start", start_type, start),
        .redefined = facts.add("redefined", Type::boolean(), is_redefined()),
        .reconciling = facts.add("reconciling", Type::boolean(), any_of({everything, reconciling_is_due()})),
    };
    const Fact doubt = facts.add("doubt", Type::text(), read_->clocks.doubt);
    is_routine() ? facts.derive() : facts.take(from());
    if (read_->reading.reconcile.when == Reconcile::When::BySize) {
        planner_->steps.note(doubt, fmt::format("{} is reconciled on every run while the safe clock is unknown: {{}}",
                                                read_->source.subject));
    }
    return position;
}

void Mark::update(write::Assignments assignments) const {
    assignments.insert(assignments.begin(),
                       {{{"definition"}, Sql::literal(definition_)},
                        {{"inputs_version"}, inputs_version()},
                        {{"safe_clock"}, planner_->dialect.greatest({sql("safe_clock"), read_->clocks.safe_clock})}});
    planner_->steps.write(planner_->ledger.marks, write::Update{std::move(assignments), is_mine()});
}

// A time cursor stops at the safe clock. An integer says nothing of when it was drawn, so the greatest one waits as
// `next_mark` until every transaction that was open when it was read has ended.
void Mark::advance(const ReadPosition& position, const Sql& window, const std::optional<Fact>& source_rows) const {
    const Dialect& dialect = planner_->dialect;
    const ReadClocks& clocks = read_->clocks;
    const Type& type = *read_->cursor_type;
    StepBuilder::Measurement facts(planner_->steps);
    const Fact greatest = facts.add("greatest_cursor", type, sql("max(_tm_cursor)"));
    const Sql quiet = type.is_time() || !clocks.quiet.empty()
                          ? clocks.quiet
                          : facts.add("quiet", Type::boolean(), dialect.is_quiet(occasion::clock));
    facts.take(sql("FROM {window} AS w", {{"window", window}}));

    write::Assignments assignments;
    const auto assign = [&](const char* column, const Sql& value) {
        assignments.emplace_back(Identifier{column}, value);
    };
    assign("cursor_definition", cursor_definition());
    Sql reached;
    if (type.is_time()) {
        const Sql capped = dialect.retimed(safe_clock_as(*planner_, clocks, type), Type::timestamp(), type);
        reached = sql("CASE WHEN {greatest} <= {capped} THEN {greatest} WHEN {greatest} > {capped} THEN {capped} END",
                      {{"greatest", greatest}, {"capped", capped}});
    } else {
        const Sql waiting =
            sql("CASE WHEN m.cursor_definition = {cursor} THEN m.next_mark END", {{"cursor", cursor_definition()}});
        const Sql ripe = sql("m.next_mark_at < {safe}", {{"safe", clocks.safe_clock}});
        const Sql unripe = sql("{waiting} IS NOT NULL AND NOT {ripe} AND NOT {quiet}",
                               {{"waiting", waiting}, {"ripe", ripe}, {"quiet", quiet}});
        reached =
            sql("CASE WHEN {quiet} THEN {greatest} WHEN {ripe} THEN {waiting} END",
                {{"quiet", quiet}, {"greatest", greatest}, {"ripe", ripe}, {"waiting", dialect.cast(waiting, type)}});
        const auto unless_unripe = [&](const char* column, const Sql& value) {
            assign(column, sql("CASE WHEN {unripe} THEN m.{column} ELSE {value} END",
                               {{"unripe", unripe}, {"column", Identifier{column}}, {"value", value}}));
        };
        unless_unripe("next_mark", dialect.cast(greatest, Type::text()));
        unless_unripe("next_mark_at", clocks.now.empty() ? dialect.utc_now() : clocks.now);
    }
    assign("mark", dialect.text_of(dialect.greatest({position.kept, reached}), type));
    // What a hidden transaction commits later is found only by reconciling, so the next run must do that too.
    const bool by_size = read_->reading.reconcile.when == Reconcile::When::BySize;
    assign("reconciled_at", sql("CASE WHEN {doubt} IS NOT NULL AND {by_size} THEN NULL WHEN {reconciled} THEN {now} "
                                "ELSE m.reconciled_at END",
                                {{"doubt", clocks.doubt},
                                 {"by_size", boolean(by_size)},
                                 {"reconciled", position.reconciling},
                                 {"now", occasion::run_time}}));
    if (source_rows) assign("source_rows", sql("coalesce({rows}, m.source_rows)", {{"rows", *source_rows}}));
    update(std::move(assignments));
}

}  // namespace tidemark
