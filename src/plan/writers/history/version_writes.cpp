#include "plan/writers/history/version_writes.h"

#include "plan/columns.h"

namespace tidemark {
namespace {

bool may_use_run_time(const History& history) {
    if (history.copies) return false;
    return history.ingestion == Ingestion::Full || history.dating == Dating::ByRunTime || history.deletes_missing();
}

// The keys that have a current version before the edits and none after.
Sql lost_keys(const Versions& versions, const Sql& edits) {
    return subquery(sql(R"(
        SELECT {key}
        FROM {edits} AS e
        GROUP BY {key}
        HAVING count(CASE WHEN _tm_was_open THEN 1 END) > count(CASE WHEN {open} AND _tm_edit <> {delete} THEN 1 END))",
                        {{"key", listed(versions.key)},
                         {"edits", edits},
                         {"open", versions.is_open()},
                         {"delete", edit_code(Edit::Delete)}}));
}

}  // namespace

Sql stored_payload(const History& history, const Sql& row) {
    if (!history.has_deletion_rows || !history.versions.is_hidden) return listed(history.versions.payload(), row);
    return commas(each(history.versions.payload(), [&](const Column& column) {
        return sql("CASE WHEN NOT {row}._tm_deleted THEN {row}.{name} END AS {name}",
                   {{"row", row}, {"name", column.name}});
    }));
}

Sql stamped(const Versions& versions, const Sql& opened, const Sql& until) {
    if (!versions.is_hidden) return {};
    return sql("{opened} AS _tm_opened, CASE WHEN {until} IS NOT NULL THEN {now} END AS _tm_closed",
               {{"opened", opened}, {"until", until}, {"now", occasion::run_time}});
}

Fact insert_first_versions(NodePlanner& planner, const History& history, const Sql& periods) {
    const Versions& versions = history.versions;
    const Sql until = sql("CASE WHEN p._tm_deleted THEN p._tm_time ELSE p._tm_until END");
    const Sql columns = commas({listed(versions.key), stored_payload(history, sql("p")), sql("p._tm_time"), until,
                                stamped(versions, occasion::run_time, until)});
    const Sql wanted = versions.is_hidden ? sql("NOT _tm_deleted OR _tm_previous IS NULL") : sql("NOT _tm_deleted");
    return planner.steps.write(versions.table,
                               write::Insert{versions.edited().columns,
                                             sql("SELECT {columns}\nFROM {periods} AS p\nWHERE {wanted}",
                                                 {{"columns", columns}, {"periods", periods}, {"wanted", wanted}})});
}

void count_first_versions(NodePlanner& planner, const History& history, Fact inserted) {
    if (history.versions.counts_as_written) {
        planner.steps.tally(&RowCounts::inserted, inserted);
        report_keys(planner, history.versions.key, history.versions.table);
    }
    if (history.dating == Dating::ByRunTime && !history.copies) planner.run_time_uses.push_back(any(inserted));
}

void apply_version_edits(NodePlanner& planner, const History& history, const Sql& edits) {
    apply_version_edits(planner, history, planner.steps.stage("edits", edits));
}

void apply_version_edits(NodePlanner& planner, const History& history, const Staged& staged) {
    StepBuilder& steps = planner.steps;
    const Versions& versions = history.versions;
    steps.branch(staged.rows, [&] {
        const Sql lost = lost_keys(versions, staged.table);
        StepBuilder::Measurement effects(steps);
        const Fact lost_rows = effects.count("lost", sql("(SELECT count(*) FROM {lost} AS l)", {{"lost", lost}}));
        const Fact dated =
            effects.count("dated_by_run_time", sql("(SELECT count(*) FROM {edits} AS e WHERE {now} IN ({from}, {to}))",
                                                   {{"edits", staged.table},
                                                    {"now", occasion::run_time},
                                                    {"from", versions.valid_from.name},
                                                    {"to", versions.valid_to.name}}));
        effects.take();
        if (may_use_run_time(history)) {
            planner.may_use_run_time = true;
            planner.run_time_uses.push_back(any(dated));
        }
        if (history.deletes_missing() || history.has_deletion_rows)
            refuse_wipe(planner, history.guard, versions.key, lost, lost_rows, versions.current());
        apply_edits(planner, versions.edited(), staged.table);
    });
}

}  // namespace tidemark
