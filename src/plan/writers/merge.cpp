#include "plan/writers/merge.h"

#include "plan/columns.h"
#include "plan/writers/edits.h"
#include "plan/writers/suspects.h"

namespace tidemark {

Contest contest_of(const Target& target, std::string subject) {
    return {.subject = std::move(subject), .key = target.key, .values = without(target.columns, target.key)};
}

// A deleted row leaves nothing in the target to outrank an older row that comes late.
bool MergeWriter::remembers_deletions() const {
    return rules_.rank && rules_.has_deletion_rows && !rules_.deletes_missing;
}

Sql MergeWriter::winners(const Sql& rows) {
    const Sql settled = settle(planner_, rules_.contest, rows, Survivors::NewestOfKey);
    return remembers_deletions() ? drop_outranked(planner_, target_.name, target_.key, *rules_.rank, settled) : settled;
}

void MergeWriter::write_first(const Sql& rows) {
    insert_rows(planner_, target_, where(winners(rows), sql("NOT _tm_deleted")));
}

// Where no key can be missing, a few rows are compared faster than they are sifted.
void MergeWriter::write_whole(const Sql& rows, const Sql& stored) {
    drop_repeated_keys(planner_, target_);
    if (rules_.deletes_missing) {
        write_suspects(rows, stored);
        return;
    }
    const Fact is_large = planner_.steps.measure(
        "is_large", Type::boolean(),
        sql("(SELECT count(*) FROM (SELECT 1 AS one FROM {rows} AS r LIMIT 100001) AS few) > 100000",
            {{"rows", rows}}));
    planner_.steps.branch(
        is_large, [&] { write_suspects(rows, stored); }, [&] { write_some(rows); });
}

void MergeWriter::write_suspects(const Sql& rows, const Sql& stored) {
    const Columns& key = target_.key;
    Sql keys =
        mismatched_keys(planner_.dialect, {key, key, rules_.contest.values, rules_.deletes_missing}, rows, stored);
    if (remembers_deletions())
        keys = union_all(
            {keys, sql("SELECT {key} FROM {rows} AS r WHERE _tm_deleted", {{"key", listed(key)}, {"rows", rows}})});
    const Staged suspects = stage_suspects(planner_, rules_.contest, keys);
    planner_.steps.branch(suspects.rows, [&] {
        const Sql read = fetch_suspects(planner_, rows, key, suspects);
        write_some(read, rules_.deletes_missing ? lacking_key(suspects.table, key, read) : Sql());
    });
}

// `n` is a key's new row and `t` its stored one.
Sql MergeWriter::edits_for(const Sql& rows, const Sql& gone) const {
    const Columns& key = target_.key;
    const Columns& values = rules_.contest.values;
    const auto& rank = rules_.rank;
    const Sql n = sql("n");
    const Sql t = sql("t");
    const Sql own_columns =
        sql("(SELECT {columns}, _tm_deleted FROM {rows} AS w)", {{"columns", listed(target_.columns)}, {"rows", rows}});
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
                             {"is_new", unmatched(key, t)},
                             {"columns", listed(key + values, n)},
                             {"rows", rank ? with_tie(own_columns, *rank) : rows},
                             {"stored", rank ? with_tie(target_.name, *rank) : target_.name},
                             {"same", same_key(key, n, t)},
                             {"outranked", rank ? outranks(t, n) : boolean(false)},
                             {"differ", differ(planner_.dialect, values, n, t)}});
    if (gone.empty()) return changes;
    return union_all({changes, sql("SELECT {delete}, {columns}\nFROM {gone} AS g",
                                   {{"delete", edit_code(Edit::Delete)},
                                    {"columns", commas({listed(key), nulls(planner_.dialect, values)})},
                                    {"gone", gone}})});
}

void MergeWriter::write_some(const Sql& rows, const Sql& gone) {
    StepBuilder& steps = planner_.steps;
    const Staged edits = steps.stage("edits", edits_for(winners(rows), gone));
    steps.branch(edits.rows, [&] {
        if (!gone.empty() || rules_.has_deletion_rows) {
            const Sql lost = where(edits.table, sql("_tm_edit = {delete}", {{"delete", edit_code(Edit::Delete)}}));
            const Fact lost_rows = steps.count("lost", sql("count(*)"), sql("FROM {lost} AS l", {{"lost", lost}}));
            refuse_wipe(planner_, rules_.guard, target_.key, lost, lost_rows, target_.name);
        }
        if (rules_.before_edits) rules_.before_edits(edits.table);
        apply_edits(planner_,
                    {target_.name,
                     target_.key,
                     target_.columns,
                     {},
                     target_.shape.has_other_columns(),
                     target_.counts_as_written},
                    edits.table);
    });
}

}  // namespace tidemark
