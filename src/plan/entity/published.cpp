#include "plan/entity/published.h"

#include "base/text.h"

#include "plan/columns.h"
#include "plan/entity/tracks.h"

namespace tidemark {

ViewColumns& ViewColumns::add(const std::string& name, const Type& type, const Sql& expression) {
    columns_.push_back({names_.claim(lower(name)), type});
    items_.push_back(aliased(expression, columns_.back().name));
    return *this;
}

bool ViewColumns::has(const std::string& name) const {
    return names_.has(lower(name));
}

WantedView ViewColumns::view(const TableName& name, const Sql& rest) const {
    return {name, columns_, sql("SELECT\n    {items}\n{rest}", {{"items", Sql::join(items_, ",\n")}, {"rest", rest}})};
}

std::string key_name(const std::string& entity) {
    return entity + "_key";
}

std::vector<std::string> current_view_names(const Entity& entity) {
    std::vector<std::string> names{key_name(entity.id.text)};
    for (const Attribute& attribute : entity.attributes) {
        for (const Field& field : attribute.fields) names.push_back(field.id.text);
    }
    return names;
}

ViewColumns entity_columns(const Dialect& dialect, const Entity& entity, const Columns& between,
                           const std::vector<Sql>& values) {
    ViewColumns columns(dialect);
    columns.add(key_name(entity.id.text), Type::text(), sql("_tm_key"));
    for (std::size_t at = 0; at < between.size(); ++at)
        columns.add(between[at].name.name, between[at].type, values[at]);
    for (const Attribute& attribute : entity.attributes) {
        for (const Field& field : attribute.fields)
            columns.add(field.id.text, field.type, field_column(field, dialect).name);
    }
    return columns;
}

ViewColumns relationship_keys(const Dialect& dialect, const Relationship& relationship) {
    const bool to_itself = relationship.source == relationship.target;
    ViewColumns columns(dialect);
    columns.add(key_name(relationship.source), Type::text(), sql("_tm_key"));
    columns.add(key_name(to_itself ? relationship.target + "_target" : relationship.target), Type::text(),
                sql("_tm_target"));
    return columns;
}

}  // namespace tidemark
