#include "sql/names.h"

#include "base/text.h"

namespace tidemark {
namespace {

constexpr std::size_t digest_digits = 8;

std::string cut(std::string_view name, std::size_t limit) {
    if (limit == 0 || name.size() <= limit) return std::string(name);
    const auto inside_character = [&](std::size_t at) {
        return (static_cast<unsigned char>(name[at]) & 0xC0U) == 0x80U;
    };
    while (limit > 0 && inside_character(limit)) --limit;
    return std::string(name.substr(0, limit));
}

Identifier with_digest(std::string_view name, const Dialect& dialect) {
    const std::size_t limit = dialect.traits().longest_name;
    return {cut(name, limit == 0 ? 0 : limit - digest_digits - 1) + "_" + digest(name).substr(0, digest_digits)};
}

}  // namespace

Identifier cut_name(std::string_view name, const Dialect& dialect) {
    return {cut(name, dialect.traits().longest_name)};
}

Identifier fitted_name(std::string_view name, const Dialect& dialect) {
    const Identifier plain = cut_name(name, dialect);
    return plain.name == name ? plain : with_digest(name, dialect);
}

Identifier NamePool::claim(std::string_view name) {
    Identifier given = cut_name(name, *dialect_);
    if (given_.contains(given)) given = with_digest(name, *dialect_);
    wanted_.emplace(name);
    given_.insert(given);
    return given;
}

}  // namespace tidemark
