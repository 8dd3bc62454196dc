#include "plan/landing/feed.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/columns.h"
#include "plan/erasure/suppressions.h"
#include "plan/model/bound_query.h"
#include "plan/reading/source.h"

namespace tidemark {
namespace {

bool can_be_cursor(const Column& column) {
    return column.type.is_time() || column.type.is_whole_number();
}

void choose_key(NodePlanner& planner, Feed& feed, const OutsideShape& shape) {
    Columns own;
    for (const std::string& name : shape.key) own.push_back(*find_column(shape.columns, name));
    feed.key = feed.table->key.empty() ? own : named_columns(planner, shape.columns, feed.table->key, "the key");
    // SQLite lets a primary key be NULL, so its keys are checked as declared ones are.
    const auto* database = std::get_if<DatabaseOrigin>(&feed.table->origin);
    const bool is_enforced =
        database != nullptr && !std::holds_alternative<SqliteSettings>(database->connection->database);
    if (is_enforced && column_names(feed.key) == column_names(own)) feed.key_origin = Feed::KeyOrigin::Source;
    const Column* id = find_column(shape.columns, "id");
    if (!feed.key.empty() || !feed.table->may_guess_key || id == nullptr ||
        find_column(shape.columns, "updated_at") == nullptr)
        return;
    feed.key = {*id};
    feed.key_origin = Feed::KeyOrigin::Guessed;
}

void choose_cursor(NodePlanner& planner, Feed& feed) {
    const ExtractedTable& table = *feed.table;
    Diagnostics& problems = planner.plan.problems;
    if (!table.cursor) {
        const Column* usual = find_column(feed.columns, "updated_at");
        if (usual != nullptr && can_be_cursor(*usual) && !feed.key.empty()) feed.cursor = *usual;
        return;
    }
    feed.cursor = named_column(planner, feed.columns, *table.cursor, "the cursor");
    if (feed.cursor && !can_be_cursor(*feed.cursor)) {
        problems.error(table.cursor->span,
                       fmt::format("the cursor '{}' must be a timestamp, a date or an integer", table.cursor->text),
                       "choose another column, or give it a type in `columns`");
    } else if (feed.key.empty() && table.key.empty() && !table.reloads_in_full) {
        problems.error(table.cursor->span, "a cursor needs a key, or a changed row would be added beside its old self",
                       "set primary_key");
    }
}

}  // namespace

Feed::Feed(NodePlanner& planner, const ExtractedTable& table, const OutsideShape& shape, std::string subject)
    : table(&table), subject(std::move(subject)), columns(shape.columns), left_out(shape.left_out) {
    for (const Located& excluded : table.columns.exclude) left_out.push_back(excluded.text);
    planner.is_unerased = all_of({is_unerased_row(planner, columns)});
    choose_key(planner, *this, shape);
    choose_cursor(planner, *this);
    if (table.landing == Landing::Changes && key.empty() && table.key.empty()) {
        planner.plan.problems.error(planner.node.span,
                                    fmt::format("landing: changes needs a key, and {} has none", this->subject),
                                    "set primary_key");
    }
}

Sql Feed::all_rows(NodePlanner& planner) const {
    return where(relation ? *relation : stage_by(planner, "extracted", columns, copy_all).table, planner.is_unerased);
}

bool Feed::copies_directly(const NodePlanner& planner) const {
    return !relation && planner.is_unerased == boolean(true) && planner.dialect.traits().has_transactions;
}

Staged stage_by(NodePlanner& planner, std::string_view name, const Columns& columns,
                const std::function<Fact(const TableName&)>& fill) {
    Staged staged = planner.steps.stage(name, select_all(stand_in(planner.dialect, columns)));
    staged.rows = fill({{}, staged.name});
    planner.steps.execute(planner.dialect.analyze(staged.table, {}));
    return staged;
}

}  // namespace tidemark
