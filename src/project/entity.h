#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "project/diagnostics.h"
#include "project/reading.h"
#include "sql/type.h"

namespace tidemark {

// One column of an entity.
struct Field {
    // What the model calls its type, where that says more than `type` does.
    enum class Role { Plain, Number, Unit, StartTime, EndTime };

    Located id;
    Type type;
    Role role = Role::Plain;
    std::string description;
    std::string renamed_from{};
};

// A plain attribute has one field, with its own id. A group has one for each member.
struct Attribute {
    Located id;
    std::vector<Field> fields;
    std::string description;
};

// `source` and `target` are entity ids, and `id` is `<source>_<name>_<target>`, all as the model spells them.
struct Relationship {
    std::string id;
    Located name;
    std::string source;
    std::string target;
    std::string renamed_from{};  // Its former `name`.
};

struct MappedField {
    std::string field;  // As the model spells it.
    Located expression;
    std::optional<Located> where;           // The attribute's own. The table's applies as well.
    std::optional<Located> time;            // The attribute's own.
    Ingestion ingestion = Ingestion::Full;  // The attribute's, else the table's.
};

struct MappedRelationship {
    std::string relationship;  // The full id, as the model spells it.
    Located target;
};

struct MappedTable {
    std::string group;         // The mapping group's name, or its number from 1 when it has none.
    Located table;             // As written: `schema.table`, perhaps with quotes.
    std::string extracted_as;  // The block that copies it, if it is in another database than the warehouse.
    std::vector<Located> key;
    Ingestion ingestion = Ingestion::Full;
    std::optional<Located> time;
    std::optional<Located> where;
    // `reading.batch_expression` is set only if the table or one of its attributes is INCREMENTAL or TRANSACTIONAL.
    Reading reading;
    std::vector<MappedField> fields;
    std::vector<MappedRelationship> relationships;
};

struct Entity {
    Located id;
    std::string description;
    std::vector<Attribute> attributes;
    std::vector<MappedTable> tables;  // Of all mapping groups, in the order listed.
    std::string renamed_from{};
};

}  // namespace tidemark
