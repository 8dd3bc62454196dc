#include "plan/deployment.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/columns.h"
#include "sql/names.h"

namespace tidemark {
namespace {

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
    items.insert(items.end(), more.begin(), more.end());
}

Sql create_index(const WantedTable& table, const Dialect& dialect) {
    return sql("CREATE INDEX IF NOT EXISTS {name} ON {table} ({columns})",
               {{"name", fitted_name("_tm_" + table.name.table.name, dialect)},
                {"table", table.name},
                {"columns", listed(table.index)}});
}

Sql ledger_row(const std::string& node, const OwnedObject& object) {
    return row_of({Sql::literal(node), Sql::literal(object.name.schema.name), Sql::literal(object.name.table.name),
                   Sql::literal(kind_name(object.kind)),
                   Sql::literal(object.keeping == Keeping::Durable ? "durable" : "disposable"),
                   Sql::literal(object.definition)});
}

}  // namespace

Deployment::Deployment(std::string node, const Planning& planning, bool discard_history,
                       std::map<std::string, std::string> renamed_columns)
    : node_(std::move(node)),
      planning_(&planning),
      record_(&planning.ledger.of(node_)),
      discard_history_(discard_history),
      for_scripts_(planning.request.is_for_scripts),
      renamed_columns_(std::move(renamed_columns)) {}

const OwnedObject* Deployment::owned(const TableName& name) const {
    const auto found = std::find_if(record_->objects.begin(), record_->objects.end(),
                                    [&](const OwnedObject& object) { return object.name == name; });
    if (found == record_->objects.end()) return nullptr;
    return found->kind == ObjectKind::Function || planning_->catalog.kind_of(name) == found->kind ? &*found : nullptr;
}

bool Deployment::has_table(const TableName& table) const {
    const OwnedObject* existing = owned(table);
    return existing != nullptr && existing->kind == ObjectKind::Table && !discard_history_;
}

bool Deployment::is_intact() const {
    const auto is_there = [&](const OwnedObject& object) {
        return owned(object.name) != nullptr && (object.kind != ObjectKind::View || !object.definition.empty());
    };
    return record_->registered && !discard_history_ && !for_scripts_ &&
           std::all_of(record_->objects.begin(), record_->objects.end(), is_there);
}

const OwnedObject* Deployment::claim(const OwnedObject& wanted) {
    objects_.push_back(wanted);
    const OwnedObject* existing = owned(wanted.name);
    if (existing == nullptr) {
        if (wanted.kind == ObjectKind::Function || !planning_->catalog.kind_of(wanted.name)) return nullptr;
        const auto owner = planning_->ledger.owners.find(wanted.name);
        const bool another_node = owner != planning_->ledger.owners.end() && owner->second != node_;
        throw Refusal(fmt::format("name clash: {} already exists, and {}", display(wanted.name),
                                  another_node ? "belongs to the node " + owner->second : "Tidemark did not create it"),
                      "rename this node, or rename or drop that object");
    }
    if (existing->kind == wanted.kind) return existing;
    if (existing->keeping == Keeping::Durable && !discard_history_) {
        throw Refusal(fmt::format("{} holds rows that may be gone from their source, and a {} would lose them",
                                  display(wanted.name), kind_name(wanted.kind)),
                      "run this node with --discard-history to drop them");
    }
    drop(*existing);
    return nullptr;
}

void Deployment::drop(const OwnedObject& object) {
    if (object.kind != ObjectKind::Table || object.name.schema.name != planning_->project.warehouse.metadata_schema ||
        object.keeping == Keeping::Durable) {
        suspended_.push_back(object.name);
    }
    if (object.kind == ObjectKind::Function) {
        drops_.push_back(planning_->dialect.drop_function(object.name));
    } else {
        const Sql kind = object.kind == ObjectKind::Table ? sql("TABLE") : sql("VIEW");
        drops_.push_back(sql("DROP {kind} IF EXISTS {name}", {{"kind", kind}, {"name", object.name}}));
    }
}

TableShape Deployment::table(const WantedTable& wanted) {
    const Dialect& dialect = planning_->dialect;
    const bool exists = claim({wanted.name, ObjectKind::Table, wanted.keeping, ""}) != nullptr;
    TableChange change = exists ? change_table(wanted, planning_->catalog, dialect, discard_history_, renamed_columns_)
                                : create_table(wanted, dialect);
    if (exists && for_scripts_) changes_.push_back(create_table_statement(wanted.name, change.shape.all, dialect));
    if (change.disturbs_views) suspended_.push_back(wanted.name);
    append(changes_, change.statements);
    append(reasons_, change.reasons);
    append(probes_, change.probes);
    if (change.starts_empty && wanted.backs_marks) emptied_.insert(wanted.name);
    if ((change.starts_empty || for_scripts_) && dialect.traits().wants_indexes && !wanted.index.empty()) {
        indexes_.push_back(create_index(wanted, dialect));
        indexes_.push_back(dialect.analyze(wanted.name, wanted.index));
    }
    if (!change.statements.empty()) published_.push_back({wanted.name, change.shape.all});
    return std::move(change.shape);
}

void Deployment::define(const OwnedObject& wanted, const Columns& columns, const Sql& create) {
    const OwnedObject* existing = claim(wanted);
    // A table beneath it that changes may change its types, and a function is not seen to be missing.
    const bool stale = !suspended_.empty() || (wanted.kind == ObjectKind::Function && !changes_.empty());
    if (existing != nullptr && existing->definition == wanted.definition && !stale && !for_scripts_) return;
    if (existing != nullptr || for_scripts_) drop(wanted);
    changes_.push_back(create);
    published_.push_back({wanted.name, columns});
}

void Deployment::view(const WantedView& wanted) {
    const Sql create = sql("CREATE VIEW {name} AS\n{query}", {{"name", wanted.name}, {"query", wanted.query}});

    const Sql shape = nulls(planning_->dialect, wanted.columns);
    define({wanted.name, ObjectKind::View, Keeping::Disposable, digest(create.text() + shape.text())}, wanted.columns,
           create);
}

void Deployment::function(const TableFunction& wanted) {
    const Sql create = planning_->dialect.create_function(wanted);
    define({wanted.name, ObjectKind::Function, Keeping::Disposable, digest(create.text())}, wanted.columns, create);
}

std::optional<Columns> Deployment::keep(const TableName& table) {
    if (!has_table(table)) return {};
    objects_.push_back(*owned(table));
    Columns columns = stored_columns(table, planning_->catalog);
    if (for_scripts_) changes_.push_back(create_table_statement(table, columns, planning_->dialect));
    return columns;
}

void Deployment::mark(const std::string& source) {
    marks_.push_back(source);
}

void Deployment::prepare(const Steps& steps) {
    append(preparations_, steps);
}

void Deployment::record(const Sql& statement) {
    records_.push_back(statement);
}

void Deployment::retire_unwanted() {
    for (const OwnedObject& object : record_->objects) {
        const auto same_name = [&](const OwnedObject& wanted) { return wanted.name == object.name; };
        if (std::any_of(objects_.begin(), objects_.end(), same_name) || owned(object.name) == nullptr) continue;
        if (object.keeping == Keeping::Durable && !discard_history_) {
            objects_.push_back(object);
        } else {
            drop(object);
        }
    }
}

// What planning has checked against one warehouse, a script must check again where it runs.
void Deployment::check_in_script(StepBuilder& steps) const {
    const LedgerTables ledger({planning_->project.warehouse.metadata_schema});
    const Sql node = Sql::literal(node_);
    std::vector<Sql> names;
    std::vector<Sql> tables;
    for (const OwnedObject& object : objects_) {
        names.push_back(Sql::literal(lower(display(object.name))));
        if (object.kind == ObjectKind::Table) tables.push_back(names.back());
    }
    if (names.empty()) return;
    const Sql present = sql(R"(
        (SELECT lower(table_schema || '.' || table_name) AS name FROM information_schema.tables
         WHERE table_catalog = current_database()) AS present)");
    steps.refuse(sql("name"),
                 sql(R"(
        FROM {present}
        WHERE name IN ({names})
          AND name NOT IN (SELECT lower(schema_name || '.' || object_name) FROM {objects} WHERE node = {node}))",
                     {{"present", present}, {"names", commas(names)}, {"objects", ledger.objects}, {"node", node}}),
                 "name clash: Tidemark did not create", "rename the node, or rename or drop that object");
    if (tables.empty()) return;
    steps.execute(
        sql("DELETE FROM {marks}\nWHERE node = {node} AND (SELECT count(*) FROM {present} WHERE name IN ({tables})) < "
            "{count}",
            {{"marks", ledger.marks},
             {"node", node},
             {"present", present},
             {"tables", commas(tables)},
             {"count", Sql::number(std::ssize(tables))}}));
}

void Deployment::update_ledger(StepBuilder& steps) const {
    const LedgerTables ledger({planning_->project.warehouse.metadata_schema});
    const Sql node = Sql::literal(node_);
    const auto insert_once = [&](const TableName& table, const Sql& columns, const Sql& values, const Sql& same) {
        steps.execute(
            sql(R"(
            INSERT INTO {table} (node, {columns})
            SELECT {node}, {values} WHERE NOT EXISTS (SELECT 1 FROM {table} WHERE node = {node} AND {same}))",
                {{"table", table}, {"columns", columns}, {"node", node}, {"values", values}, {"same", same}}));
    };
    if (!record_->registered || for_scripts_)
        insert_once(ledger.nodes, sql("version, changes_since"), sql("0, 0"), boolean(true));

    if (for_scripts_ ||
        !std::is_permutation(objects_.begin(), objects_.end(), record_->objects.begin(), record_->objects.end())) {
        const auto rows = each(objects_, [&](const OwnedObject& object) { return ledger_row(node_, object); });
        if (may_be_registered())
            steps.execute(
                sql("DELETE FROM {objects} WHERE node = {node}", {{"objects", ledger.objects}, {"node", node}}));
        if (!rows.empty())
            steps.execute(sql("INSERT INTO {objects} VALUES\n    {rows}",
                              {{"objects", ledger.objects}, {"rows", Sql::join(rows, ",\n")}}));
    }

    // A mark speaks for rows that are stored, so it goes when a table starts empty.
    const bool forget_marks = !emptied_.empty() && record_->registered;
    for (const MarkRecord& stored : record_->marks) {
        if (!forget_marks && std::find(marks_.begin(), marks_.end(), stored.source) != marks_.end()) continue;
        steps.execute(sql("DELETE FROM {marks} WHERE node = {node} AND source = {source}",
                          {{"marks", ledger.marks}, {"node", node}, {"source", Sql::literal(stored.source)}}));
    }
    for (const std::string& source : marks_) {
        const auto is_stored = [&](const MarkRecord& stored) { return stored.source == source; };
        if (!forget_marks && !for_scripts_ && std::any_of(record_->marks.begin(), record_->marks.end(), is_stored))
            continue;
        const Sql name = Sql::literal(source);
        insert_once(ledger.marks, sql("source"), name, sql("source = {name}", {{"name", name}}));
    }
    if (record_->registered && !changes_.empty()) {
        steps.execute(sql(
            "UPDATE {nodes} SET version = version + 1, changes_since = version + 1, definition = NULL, dated_at = "
            "{dated} WHERE node = {node}",
            {{"nodes", ledger.nodes}, {"node", node}, {"dated", discard_history_ ? sql("NULL") : sql("dated_at")}}));
    }
    for (const Sql& statement : records_) steps.execute(statement);
}

void Deployment::finish(StepBuilder& steps, LoadPlan& plan) {
    const Dialect& dialect = planning_->dialect;
    retire_unwanted();
    if (for_scripts_) check_in_script(steps);
    for (const TableName& object : suspended_) steps.execute(dialect.suspend_dependants(object));
    for (const Sql& statement : drops_) steps.execute(statement);
    for (const Sql& statement : changes_) steps.execute(statement);
    if (!suspended_.empty()) steps.execute(dialect.resume_dependants());
    update_ledger(steps);
    plan.deploy = std::move(preparations_);
    append(plan.deploy, steps.take());

    for (const Sql& statement : indexes_) steps.execute(statement);
    plan.index = steps.take();
    plan.probes.insert(plan.probes.begin(), probes_.begin(), probes_.end());
    plan.published = std::move(published_);
    plan.changes_objects = !changes_.empty() || !drops_.empty();
    plan.suspends_views = !suspended_.empty();

    if (discard_history_) reasons_ = {"its history is discarded"};
    if (!record_->registered) reasons_ = {"it is new"};
    if (reasons_.empty() && !changes_.empty()) reasons_ = {"its definition changed"};
    plan.reasons.insert(plan.reasons.begin(), reasons_.begin(), reasons_.end());
}

}  // namespace tidemark
