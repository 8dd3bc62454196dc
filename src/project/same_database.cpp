#include "project/same_database.h"

#include <map>

#include "base/text.h"

namespace tidemark {
namespace {

using Parameters = std::map<std::string, std::string>;

// Removes the first `separator` and what follows it from `text`, and returns what followed.
std::string cut_after(std::string& text, char separator, std::size_t from = 0) {
    const std::size_t at = text.find(separator, from);
    if (at == std::string::npos) return "";
    std::string tail = text.substr(at + 1);
    text.erase(at);
    return tail;
}

// postgresql://user:password@host:port/dbname?name=value&...
Parameters parameters_of(std::string url) {
    Parameters parameters;
    if (url.empty()) return parameters;
    url.erase(0, url.find("://") + 3);
    const std::string query = cut_after(url, '?');
    parameters["dbname"] = cut_after(url, '/');
    if (url.find('@') != std::string::npos) {
        std::string server = cut_after(url, '@');
        parameters["user"] = url.substr(0, url.find(':'));
        url = std::move(server);
    }
    parameters["port"] = cut_after(url, ':', url.starts_with('[') ? url.find(']') : 0);
    parameters["host"] = url;
    for (std::string name : split(query, '&')) {
        const std::string value = cut_after(name, '=');
        parameters[name] = value;
    }
    return parameters;
}

std::string address_of(const PostgresSettings& settings) {
    Parameters url = parameters_of(settings.url);
    const auto either = [](const std::string& first, const std::string& second) {
        return first.empty() ? second : first;
    };
    const std::string host = lower(either(settings.host, url["host"]));
    const std::string user = either(settings.user, url["user"]);
    return join({host == "localhost" ? "127.0.0.1" : host, either(either(settings.port, url["port"]), "5432"),
                 either(either(settings.database, url["dbname"]), user)},
                "\n");
}

std::string address_of(const DuckDbSettings& settings) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(settings.file, error);
    return error ? settings.file : real;
}

}  // namespace

bool same_database(const ConnectionSettings& left, const ConnectionSettings& right) {
    const auto address = [](const auto& database) { return address_of(database); };
    return left.database.index() == right.database.index() &&
           std::visit(address, left.database) == std::visit(address, right.database);
}

}  // namespace tidemark
