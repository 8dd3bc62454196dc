#pragma once

#include <map>
#include <string>

namespace tidemark {

using UrlParts = std::map<std::string, std::string>;

// Reads `scheme://user:password@host:port/dbname?name=value&...` into parts of those names, with `%XX` decoded.
UrlParts parts_of_url(std::string url);

}  // namespace tidemark
