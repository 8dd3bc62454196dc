#include "plan/entity/change_view.h"

#include "base/text.h"
#include "plan/columns.h"
#include "plan/entity/batch_history.h"
#include "plan/entity/published.h"
#include "plan/reading/source.h"

namespace tidemark {
namespace {

enum Slot : std::size_t { StartTime, EndTime, Text, Number, Unit };

Columns slot_columns() {
    return {{{"sta_tmstp"}, Type::timestamp()},
            {{"end_tmstp"}, Type::timestamp()},
            {{"val_str"}, Type::text()},
            {{"val_num"}, Type::decimal(28, 8)},
            {{"uom"}, Type::text()}};
}

Columns all_columns() {
    const Columns leading{entity_key_column(),
                          {{"type_key"}, Type::integer()},
                          {{"attribute"}, Type::text()},
                          {{"eff_tmstp"}, Type::timestamp()},
                          {{"ver_tmstp"}, Type::timestamp()},
                          {{"row_st"}, Type::text()}};
    return leading + slot_columns() + Columns{{{"data_key"}, Type::integer()}};
}

// A number that `val_num` could not hold exactly is given as text.
Slot slot_of(const Field& field) {
    if (field.role == Field::Role::Unit) return Unit;
    if (field.role == Field::Role::EndTime) return EndTime;
    if (field.type.is_time()) return StartTime;
    return holds_all(slot_columns()[Number].type, field.type) ? Number : Text;
}

Sql changes_of(const Dialect& dialect, const Entity& entity, const Attribute& attribute, const Giver& giver) {
    const Columns slots = slot_columns();
    std::vector<Sql> values(slots.size());
    Columns given;
    for (const Field& field : attribute.fields) {
        const Column column = field_column(field, dialect);
        if (find_column(giver.part.columns, column.name.name) == nullptr) continue;
        given.push_back(column);
        const Slot slot = slot_of(field);
        if (values[slot].empty())
            values[slot] =
                slot == Text ? dialect.text_of(column.name, column.type) : dialect.cast(column.name, slots[slot].type);
    }
    if (given.empty()) return {};
    for (std::size_t at = 0; at < slots.size(); ++at) {
        if (values[at].empty()) values[at] = dialect.null(slots[at].type);
    }

    const std::string name = join({entity.id.text, attribute.id.text}, " ");
    const Sql is_null = all_of(each(given, [](const Column& column) { return unmatched({column}, {}); }));
    return sql(R"(
        SELECT _tm_key, {type_key}, {attribute}, _tm_time, _tm_loaded, CASE WHEN {is_null} THEN 'N' ELSE 'Y' END,
               {values}, {data_key}
        FROM {changes} AS c
        WHERE _tm_previous IS NOT NULL OR NOT ({is_null}))",
               {{"type_key", stable_number(name)},
                {"attribute", Sql::literal(attribute.id.text)},
                {"is_null", is_null},
                {"values", commas(values)},
                {"data_key", stable_number(join({name, giver.origin}, " "))},
                {"changes", subquery(MergedTracks(dialect, {{giver.part.rows, given}}, {given}).changes())}});
}

}  // namespace

WantedView change_view(const Dialect& dialect, const Entity& entity, const TableName& name,
                       const std::vector<Giver>& givers) {
    // The empty first part names the columns and fixes their types.
    std::vector<Sql> parts{select_all(stand_in(dialect, all_columns()))};
    for (const Giver& giver : givers) {
        for (const Attribute& attribute : entity.attributes)
            parts.push_back(changes_of(dialect, entity, attribute, giver));
    }
    ViewColumns columns(dialect);
    for (const Column& column : all_columns()) {
        columns.add(column.name == entity_key_column().name ? key_name(entity.id.text) : column.name.name, column.type,
                    column.name);
    }
    return columns.view(name, sql("FROM {parts} AS v", {{"parts", subquery(union_all(parts))}}));
}

}  // namespace tidemark
