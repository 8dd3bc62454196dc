#include "plan/draft/table_draft.h"

#include <algorithm>

#include "plan/columns.h"
#include "plan/reading/source.h"
#include "plan/step_builder.h"
#include "sql/expression.h"

namespace tidemark {
namespace {

template <typename... Kinds, typename Iterator>
bool are_all(Iterator first, Iterator last) {
    return std::all_of(first, last,
                       [](const Change& change) { return (std::holds_alternative<Kinds>(change) || ...); });
}

bool starts_again(const Change& change) {
    const auto* reshape = std::get_if<write::Reshape>(&change);
    const auto* removal = std::get_if<write::Delete>(&change);
    return (reshape != nullptr && reshape->rewrites) || (removal != nullptr && removal->condition == boolean(true));
}

Sql unless(const Sql& condition) {
    return sql("NOT {holds}", {{"holds", is_true(condition)}});
}

Sql rows_of_m(const Sql& rows, const Sql& condition) {
    return sql("(SELECT * FROM {rows} AS m WHERE {condition})", {{"rows", rows}, {"condition", condition}});
}

Sql all_of_both(const Sql& rows, const Sql& more) {
    if (rows.empty()) return more;
    return subquery(union_all({select_all(rows), select_all(more)}));
}

Sql matching(const Sql& rows, const write::DeleteMatching& removal) {
    return sql("FROM {rows} AS t JOIN {others} AS r ON {condition}",
               {{"rows", rows}, {"others", removal.rows}, {"condition", removal.condition}});
}

// A relation that has each identity once.
Sql matched(const Sql& rows, const write::DeleteMatching& removal) {
    return subquery(sql("SELECT DISTINCT {identity}\n{from}",
                        {{"identity", listed(removal.identity, sql("t"))}, {"from", matching(rows, removal)}}));
}

}  // namespace

TableDraft::TableDraft(const Dialect& dialect, TableName name, PlannedTable planned, Sql stored)
    : dialect_(&dialect), name_(std::move(name)), planned_(std::move(planned)), stored_(std::move(stored)) {}

// The table's columns, from a row that has only some of them.
Sql TableDraft::in_full(const Columns& given, const Sql& row) const {
    return commas(each(planned_.columns, [&](const Column& column) {
        const bool is_given = find_column(given, column.name.name) != nullptr;
        return aliased(dialect_->cast(is_given ? column_of(row, column.name) : sql("NULL"), column.type), column.name);
    }));
}

Sql TableDraft::whole_rows(const write::Insert& insert) const {
    return subquery(sql("SELECT {items}\nFROM {query} AS n ({given})", {{"items", in_full(insert.columns, sql("n"))},
                                                                        {"query", subquery(insert.query)},
                                                                        {"given", listed(insert.columns)}}));
}

Sql TableDraft::updated(const Sql& rows, const write::Update& update) const {
    const auto items = each(planned_.columns, [&](const Column& column) {
        const auto assigned = std::find_if(update.assignments.begin(), update.assignments.end(),
                                           [&](const auto& assignment) { return assignment.first == column.name; });
        if (assigned == update.assignments.end()) return Sql(column.name);
        return sql("CASE WHEN {condition} THEN {value} ELSE m.{name} END AS {name}",
                   {{"condition", update.condition},
                    {"value", dialect_->cast(assigned->second, column.type)},
                    {"name", column.name}});
    });
    return subquery(sql("SELECT {items}\nFROM {rows} AS m", {{"items", commas(items)}, {"rows", rows}}));
}

Sql TableDraft::merged(const Sql& rows, const write::Merge& merge) const {
    const auto items = each(planned_.columns, [&](const Column& column) {
        if (find_column(merge.columns, column.name.name) == nullptr) return column_of(sql("t"), column.name);
        std::vector<Edit> edits{Edit::Update, Edit::Touch};
        if (find_column(merge.closing, column.name.name) != nullptr) edits.push_back(Edit::Close);
        return sql("CASE WHEN {edited} THEN r.{name} ELSE t.{name} END AS {name}",
                   {{"edited", is_one_of(edits)}, {"name", column.name}});
    });
    return subquery(sql(R"(
        SELECT {items}
        FROM {rows} AS t
        LEFT JOIN {edits} AS r ON {same} AND NOT {is_insert}
        WHERE {stays}
        UNION ALL
        SELECT {inserted} FROM {edits} AS r WHERE {is_insert})",
                        {{"items", commas(items)},
                         {"rows", rows},
                         {"edits", merge.edits},
                         {"same", same_key(merge.identity, sql("t"), sql("r"))},
                         {"is_insert", is_one_of({Edit::Insert})},
                         {"stays", unless(is_one_of({Edit::Delete}))},
                         {"inserted", in_full(merge.columns, sql("r"))}}));
}

// An empty `rows` is a relation without rows, as is an empty result.
Sql TableDraft::after(const Sql& rows, const Change& change) const {
    if (const auto* insert = std::get_if<write::Insert>(&change)) return all_of_both(rows, whole_rows(*insert));
    if (const auto* view = std::get_if<write::View>(&change)) return subquery(view->query);
    if (const auto* reshape = std::get_if<write::Reshape>(&change))
        return reshape->rows.empty() ? Sql() : subquery(reshape->rows);
    if (const auto* merge = std::get_if<write::Merge>(&change))
        return merged(rows.empty() ? stand_in(*dialect_, planned_.columns) : rows, *merge);
    if (rows.empty() || starts_again(change)) return {};
    if (const auto* update = std::get_if<write::Update>(&change)) return updated(rows, *update);
    if (const auto* removal = std::get_if<write::Delete>(&change)) return rows_of_m(rows, unless(removal->condition));
    const auto& removal = std::get<write::DeleteMatching>(change);
    return subquery(
        sql("SELECT t.*\nFROM {rows} AS t\nLEFT JOIN (SELECT o.*, TRUE AS _tm_found FROM {others} AS o) AS r ON "
            "{condition}\nWHERE r._tm_found IS NULL",
            {{"rows", rows}, {"others", removal.rows}, {"condition", removal.condition}}));
}

Sql TableDraft::rows() const {
    Sql rows = stored_;
    for (const Write& write : writes_) rows = after(rows, write.change);
    return rows.empty() ? stand_in(*dialect_, planned_.columns) : rows;
}

Sql TableDraft::count(const Change& change) const {
    Sql from;
    if (const auto* insert = std::get_if<write::Insert>(&change)) {
        from = sql("FROM {query} AS n", {{"query", subquery(insert->query)}});
    } else if (const auto* removal = std::get_if<write::Delete>(&change)) {
        from = sql("FROM {rows} AS m WHERE {condition}", {{"rows", rows()}, {"condition", removal->condition}});
    } else if (const auto* matches = std::get_if<write::DeleteMatching>(&change)) {
        from = matching(rows(), *matches);
    } else if (const auto* merge = std::get_if<write::Merge>(&change)) {
        from = sql("FROM {edits} AS e", {{"edits", merge->edits}});
    } else {
        return {};
    }
    return sql("SELECT count(*) AS written\n{from}", {{"from", from}});
}

// Deletes the rows that `found` pairs with one of `removed`, which has the columns `marks`, and inserts `added`.
TableCommit TableDraft::swap_rows(const Columns& marks, const Sql& removed, const Sql& added, const Sql& found) const {
    // Under names of our own, since a condition names the table's columns without an alias.
    Columns own;
    for (const Column& column : planned_.columns)
        own.push_back({{"_tm_new_" + std::to_string(own.size() + 1)}, column.type});
    const Sql additions =
        added.empty()
            ? Sql()
            : sql("SELECT TRUE, {no_marks}, {columns} FROM {added} AS a",
                  {{"no_marks", nulls(*dialect_, marks)}, {"columns", listed(planned_.columns)}, {"added", added}});
    const Sql removals = sql("SELECT FALSE AS _tm_is_new, {marks}, {nothing} FROM {removed} AS g",
                             {{"marks", listed(marks)}, {"nothing", nulls(*dialect_, own)}, {"removed", removed}});
    return {subquery(union_all({removals, additions})), [this, found, own](const Sql& source) {
                return sql(R"(
                    MERGE INTO {table} AS m
                    USING {source} AS r ON {found}
                    WHEN MATCHED THEN DELETE
                    WHEN NOT MATCHED AND r._tm_is_new THEN INSERT ({columns}) VALUES ({values}))",
                           {{"table", name_},
                            {"source", source},
                            {"found", found},
                            {"columns", listed(planned_.columns)},
                            {"values", listed(own, sql("r"))}});
            }};
}

TableCommit TableDraft::by_identity(const Columns& identity, const Sql& removed, const Sql& added) const {
    return swap_rows(identity, removed, added, same_key(identity, sql("m"), sql("r")));
}

// An update counts as a deletion and an insert.
TableCommit TableDraft::by_condition(const Sql& stored, const std::vector<Change>& changes) const {
    std::vector<Sql> conditions;
    std::vector<Sql> bounds;
    Sql added;
    for (const Change& change : changes) {
        const auto* update = std::get_if<write::Update>(&change);
        const auto* removal = std::get_if<write::Delete>(&change);
        if (update != nullptr)
            added = all_of_both(added, rows_of_m(stored, all_of({update->condition, unless(any_of(conditions))})));
        added = after(added, change);
        if (update == nullptr && removal == nullptr) continue;
        conditions.push_back(
            sql("({condition})", {{"condition", update != nullptr ? update->condition : removal->condition}}));
        bounds.push_back(removal == nullptr || removal->bounds.empty() ? conditions.back() : removal->bounds);
    }
    const Sql is_removed = any_of(conditions);
    if (added.empty())
        return {{}, [this, is_removed](const Sql& /*none*/) {
                    return statement_of(*dialect_, name_, write::Delete{is_removed});
                }};
    if (conditions.empty()) {
        return {added, [this](const Sql& source) { return insert_into(name_, planned_.columns, select_all(source)); }};
    }
    return by_values(stored, is_removed, any_of(bounds), added);
}

// Trino cannot plan a subquery in the condition of a MERGE, and makes a hash join only of equalities. So the rows to
// delete are found again by the texts of the columns that decide it.
TableCommit TableDraft::by_values(const Sql& stored, const Sql& is_removed, const Sql& bounds, const Sql& added) const {
    std::vector<Sql> texts;
    for (const Column& column : planned_.columns) {
        if (mentions(is_removed.text(), column.name))
            texts.push_back(sql("coalesce('=' || {text}, '')",
                                {{"text", dialect_->text_of(column_of(sql("m"), column.name), column.type)}}));
    }
    if (texts.empty()) texts = {Sql::literal("")};
    Columns marks;
    std::vector<Sql> items;
    std::vector<Sql> found;
    for (const Sql& text : texts) {
        marks.push_back({{"_tm_text_" + std::to_string(marks.size() + 1)}, Type::text()});
        items.push_back(aliased(text, marks.back().name));
        found.push_back(Sql::join({text, column_of(sql("r"), marks.back().name)}, " = "));
    }
    if (!mentions(bounds.text(), {"select"})) found.push_back(bounds);
    const Sql removed = sql("SELECT DISTINCT {items}\nFROM {stored} AS m\nWHERE {removed}",
                            {{"items", commas(items)}, {"stored", stored}, {"removed", is_removed}});
    return swap_rows(marks, subquery(removed), added, all_of(found));
}

std::optional<TableCommit> TableDraft::commit(const Facts& facts) const {
    Sql stored = stored_;
    std::vector<Change> changes;
    for (const Write& write : writes_) {
        const auto* reshape = std::get_if<write::Reshape>(&write.change);
        if (reshape != nullptr && !reshape->rewrites) {
            stored = after(stored, write.change);
        } else {
            for (Sql* part : parts_of(changes.emplace_back(write.change))) *part = facts.fill(*part);
        }
    }
    if (changes.empty()) return {};

    const Change& first = changes.front();
    const auto* merge = std::get_if<write::Merge>(&first);
    const auto* matches = std::get_if<write::DeleteMatching>(&first);
    if (std::holds_alternative<write::View>(first) || (merge != nullptr && changes.size() == 1))
        return TableCommit{{}, [this, first](const Sql& /*none*/) { return statement_of(*dialect_, name_, first); }};
    if (are_all<write::Merge>(changes.begin(), changes.end())) {
        const auto keys = each(changes, [&](const Change& change) {
            return sql("SELECT {identity} FROM {edits} AS e",
                       {{"identity", listed(merge->identity)}, {"edits", std::get<write::Merge>(change).edits}});
        });
        const Sql edited = subquery(Sql::join(keys, "\nUNION DISTINCT\n"));
        return by_identity(merge->identity, edited, having_key(rows(), merge->identity, edited));
    }
    if (matches != nullptr && are_all<write::Insert>(changes.begin() + 1, changes.end())) {
        Sql added;
        for (auto change = changes.begin() + 1; change != changes.end(); ++change) added = after(added, *change);
        return by_identity(matches->identity, matched(stored, *matches), added);
    }
    if (std::none_of(changes.begin(), changes.end(), starts_again) &&
        are_all<write::Insert, write::Delete, write::Update>(changes.begin(), changes.end()))
        return by_condition(stored, changes);
    return TableCommit{rows(), [this](const Sql& source) {
                           return replace_table(*dialect_, name_, planned_.layout, select_all(source));
                       }};
}

}  // namespace tidemark
