#pragma once

#include <set>
#include <string>
#include <string_view>

#include "sql/dialect.h"

namespace tidemark {

// `name` as the engine would cut it.
Identifier cut_name(std::string_view name, const Dialect& dialect);

// `name` if it fits, else cut short and ended with its digest. The same name always gives the same result.
Identifier fitted_name(std::string_view name, const Dialect& dialect);

// Hands out names that users type: cut as the engine cuts them, and ended with a digest only to avoid a clash.
class NamePool {
public:
    explicit NamePool(const Dialect& dialect) : dialect_(&dialect) {}

    Identifier claim(std::string_view name);
    [[nodiscard]] bool has(std::string_view name) const { return wanted_.contains(std::string(name)); }

private:
    const Dialect* dialect_;
    std::set<std::string> wanted_;
    std::set<Identifier> given_;
};

}  // namespace tidemark
