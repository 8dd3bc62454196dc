#include "plan/columns.h"
#include "plan/edits.h"
#include "plan/model/bound_query.h"
#include "plan/model/strategies.h"
#include "plan/model/tests.h"
#include "plan/row_rules.h"
#include "plan/suspects.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

class Merger {
public:
    Merger(NodePlanner& planner, const ModelInput& input, const Binder& binder, const ModelTarget& target)
        : planner_(planner),
          steps_(planner.steps),
          input_(input),
          reading_(input.reading),
          target_(target),
          key_(target.key) {
        const auto rank_of = [&](const Located& expression) {
            return TieBreaker{bracketed(expression.text), binder.type_of(expression)};
        };
        const auto tie = tie_breaker_of(reading_, {});
        contest_ = {.subject = "its query", .key = key_, .values = without(target.columns, key_)};
        if (tie) contest_.tie_breaker = rank_of(*tie).expression;
        if (reading_.snapshot_by) copy_ = bracketed(reading_.snapshot_by->text);
        // Where the source is the whole state, a row whose cursor moved back is still the key's row.
        const bool keeps = reading_.on_missing == OnMissing::Keep;
        if (reading_.snapshot_by) {
            if (keeps) rank_ = rank_of(*reading_.snapshot_by);
        } else if (tie && (keeps || reading_.tie_breaker)) {
            rank_ = rank_of(*tie);
        }
    }

    void merge(const Window& window) {
        Sql rows = target_.typed(window.rows, input_.source.alias,
                                 aliased(is_deletion(planner_.dialect, reading_), {"_tm_deleted"}));
        if (copy_) rows = newest_copies(rows);
        const auto general = [&] { reading_.batch_expression ? merge_window(rows, window) : merge_whole(rows); };
        if (remembers_deletions()) {
            general();
            return;
        }
        steps_.branch(measure_stored(planner_, target_.name), general, [&] {
            insert_rows(planner_, target_,
                        sql("(SELECT * FROM {rows} AS w WHERE NOT _tm_deleted)", {{"rows", winners(rows)}}));
        });
    }

private:
    [[nodiscard]] bool deletes_missing() const { return reading_.on_missing == OnMissing::Delete; }
    // A deleted row leaves nothing in the target to outrank an older row that comes late.
    [[nodiscard]] bool remembers_deletions() const { return rank_ && reading_.delete_when && !deletes_missing(); }

    // Merging the copies in order leaves each key's last row or, if missing keys are deleted, only the last copy.
    Sql newest_copies(const Sql& rows) {
        const Sql newest = sql(
            "(SELECT {columns} FROM {rows} AS r {grouping})",
            {{"columns",
              commas({deletes_missing() ? Sql() : listed(key_), sql("max({copy}) AS _tm_newest", {{"copy", *copy_}})})},
             {"rows", rows},
             {"grouping", deletes_missing() ? Sql() : sql("GROUP BY {key}", {{"key", listed(key_)}})}});
        if (deletes_missing()) {
            is_current_ =
                steps_.measure("is_current", Type::boolean(),
                               sql("NOT EXISTS (SELECT 1 FROM {table} AS t, {newest} AS n WHERE {copy} > n._tm_newest)",
                                   {{"table", target_.name}, {"newest", newest}, {"copy", *copy_}}));
        }
        return subquery(sql(R"(
            SELECT r.*
            FROM {rows} AS r
            LEFT JOIN {newest} AS n ON {same}
            WHERE {is_current} AND ({copy} = n._tm_newest OR n._tm_newest IS NULL))",
                            {{"rows", rows},
                             {"newest", newest},
                             {"same", deletes_missing() ? boolean(true) : same_key(key_, sql("r"), sql("n"))},
                             {"is_current", is_current_},
                             {"copy", *copy_}}));
    }

    Sql winners(const Sql& rows) {
        const Sql settled = settle(planner_, contest_, rows, Survivors::NewestOfKey);
        return remembers_deletions() ? drop_outranked(planner_, target_.name, key_, *rank_, settled) : settled;
    }

    void merge_whole(const Sql& rows) {
        Sql keys =
            mismatched_keys(planner_.dialect, {key_, key_, contest_.values, deletes_missing()}, rows, target_.name);
        if (remembers_deletions())
            keys = union_all({keys, sql("SELECT {key} FROM {rows} AS r WHERE _tm_deleted",
                                        {{"key", listed(key_)}, {"rows", rows}})});
        const Staged suspects = stage_suspects(planner_, contest_, keys);
        steps_.branch(suspects.rows, [&] {
            const Sql read = fetch_suspects(planner_, rows, key_, suspects);
            write(winners(read), deletes_missing() ? deletions(lacking_key(suspects.table, key_, read)) : Sql());
        });
    }

    void merge_window(const Sql& rows, const Window& window) {
        const Sql won = winners(rows);
        if (!deletes_missing() || !window.reconciling) {
            write(won, {});
            return;
        }
        const Sql stored = sql("(SELECT {key} FROM {table} WHERE {reconciling})",
                               {{"key", listed(key_)}, {"table", target_.name}, {"reconciling", *window.reconciling}});
        write(won, deletions(lacking_key(stored, key_, target_.typed(input_.source.relation, input_.source.alias))));
    }

    [[nodiscard]] Sql deletions(const Sql& keys) const {
        return sql("SELECT {delete}, {columns}\nFROM {keys} AS k\nWHERE {is_current}",
                   {{"delete", edit_code(Edit::Delete)},
                    {"columns", commas({listed(key_), nulls(planner_.dialect, contest_.values)})},
                    {"keys", keys},
                    {"is_current", is_current_}});
    }

    void write(const Sql& rows, const Sql& deletions) {
        const Sql n = sql("n");
        const Sql t = sql("t");
        const Sql own_columns = sql("(SELECT {columns}, _tm_deleted FROM {rows} AS w)",
                                    {{"columns", listed(target_.columns)}, {"rows", rows}});
        const Sql changes = sql(R"(
            SELECT CASE WHEN n._tm_deleted THEN {delete} WHEN {is_new} THEN {insert} ELSE {update} END AS _tm_edit,
                   {columns}
            FROM {rows} AS n
            LEFT JOIN {stored} AS t ON {same}
            WHERE CASE WHEN {is_new} THEN NOT n._tm_deleted
                       ELSE NOT {outranked} AND (n._tm_deleted OR {differ}) END)",
                                {{"delete", edit_code(Edit::Delete)},
                                 {"insert", edit_code(Edit::Insert)},
                                 {"update", edit_code(Edit::Update)},
                                 {"is_new", unmatched(key_, t)},
                                 {"columns", listed(key_ + contest_.values, n)},
                                 {"rows", rank_ ? with_tie(own_columns, *rank_) : rows},
                                 {"stored", rank_ ? with_tie(target_.name, *rank_) : target_.name},
                                 {"same", same_key(key_, n, t)},
                                 {"outranked", rank_ ? outranks(t, n) : boolean(false)},
                                 {"differ", differ(planner_.dialect, contest_.values, n, t)}});
        const Staged edits = steps_.stage("edits", union_all({changes, deletions}));
        steps_.branch(edits.rows, [&] {
            if (deletes_missing() || reading_.delete_when) {
                const Sql lost = sql("(SELECT * FROM {edits} AS e WHERE _tm_edit = {delete})",
                                     {{"edits", edits.table}, {"delete", edit_code(Edit::Delete)}});
                const Fact lost_rows = steps_.count("lost", sql("count(*)"), sql("FROM {lost} AS l", {{"lost", lost}}));
                refuse_wipe(planner_, input_.guard(), key_, lost, lost_rows, target_.name);
            }
            apply_edits(planner_, {target_.name, key_, target_.columns, {}, target_.shape.has_other_columns()}, edits);
        });
    }

    NodePlanner& planner_;
    StepBuilder& steps_;
    const ModelInput& input_;
    const Reading& reading_;
    const ModelTarget& target_;
    const Columns& key_;
    Contest contest_;
    std::optional<Sql> copy_;
    std::optional<TieBreaker> rank_;  // A stored row with a greater one stays.
    Sql is_current_ = boolean(true);  // False where the source has only copies older than the stored one.
};

}  // namespace

void plan_writes(NodePlanner& planner, const ModelInput& input, const strategy::Merge& merge) {
    const Columns key = named_columns(planner, input.source.columns, merge.key, "the key");
    const std::optional<Binder> binder = input.bind(planner);
    if (planner.plan.problems.has_errors()) return;

    const ModelTarget target = deploy_target(planner, input, {Storing::Merge, key, {}, key});
    read_source(planner, input.read(planner, *binder, key),
                [&](const Window& window) { Merger(planner, input, *binder, target).merge(window); });
    run_tests(planner, {target.name, target.shape.all, target.key});
}

}  // namespace tidemark
