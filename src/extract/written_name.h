#pragma once

#include <string>

#include "plan/outside.h"

// Names in MySQL and SQLite, which keep the letter case of a name that has no quotes.
namespace tidemark {

// In both, a name in double quotes may be taken for a string.
Sql in_backticks(const std::string& name);

struct WrittenTable {
    std::string schema;  // Empty for the connection's own.
    std::string name;

    [[nodiscard]] Sql quoted() const;
};

// Throws SourceMistake if the name has more than two parts.
WrittenTable written_table(const Located& table);

SourceMistake missing_table(const Located& table, const std::vector<std::string>& existing);

}  // namespace tidemark
