#include "engine/postgres_login.h"

#include <array>
#include <cstdlib>
#include <vector>

#include "base/text.h"
#include "engine/warehouse.h"

namespace tidemark {
namespace {

// libpq ends the password at the first `@` or `/`, and would show the rest of it as a host or a database.
bool has_stray_at_sign(std::string_view url) {
    if (!url.starts_with("postgres")) return false;
    const std::size_t scheme_end = url.find("://");
    if (scheme_end == std::string_view::npos) return false;
    const std::size_t login_end = url.find_first_of("@/", scheme_end + 3);
    return login_end != std::string_view::npos && url.find('@', login_end + 1) < url.find('?', login_end);
}

// Throws for a malformed URL without libpq's own message, which quotes it.
std::string password_in(const std::string& url) {
    const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfoParse(url.c_str(), nullptr),
                                                                               PQconninfoFree);
    if (!options || has_stray_at_sign(url)) {
        throw Unreachable(
            "the connection's url is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and "
            "percent-encode "
            "any @, /, ?, % or space inside a part (%40 for @)");
    }
    for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
        if (std::string_view(option->keyword) == "password" && option->val != nullptr) return option->val;
    }
    return "";
}

}  // namespace

PostgresSession log_in(const PostgresSettings& settings, const std::string& session_name) {
    const std::string url_password = password_in(settings.url);
    std::vector<const char*> keywords;
    std::vector<const char*> values;
    // A later value overrides an earlier one, unless it is empty.
    const auto set = [&](const char* keyword, const char* value) {
        keywords.push_back(keyword);
        values.push_back(value);
    };
    // libpq's default is to wait for ever.
    if (std::getenv("PGCONNECT_TIMEOUT") == nullptr) set("connect_timeout", "10");
    set("dbname", settings.url.c_str());
    set("host", settings.host.c_str());
    set("port", settings.port.c_str());
    set("user", settings.user.c_str());
    set("password", settings.password.c_str());
    set("dbname", settings.database.c_str());
    set("sslmode", settings.sslmode.c_str());
    set("connect_timeout", settings.connect_timeout.c_str());
    set("application_name", settings.application_name.c_str());
    set("fallback_application_name", session_name.c_str());
    set("client_encoding", "UTF8");
    set(nullptr, nullptr);

    PostgresSession session(PQconnectdbParams(keywords.data(), values.data(), settings.url.empty() ? 0 : 1), PQfinish);
    if (PQstatus(session.get()) != CONNECTION_OK) {
        std::string reason(trim(PQerrorMessage(session.get())));
        for (const std::string& password : {settings.password, url_password}) {
            if (!password.empty()) reason = replace_all(reason, password, "***");
        }
        throw Unreachable("cannot connect to PostgreSQL: " + reason);
    }
    PQsetNoticeProcessor(
        session.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
    return session;
}

std::function<void()> canceller_of(PGconn* session) {
    return [request = std::shared_ptr<PGcancel>(PQgetCancel(session), PQfreeCancel)] {
        std::array<char, 256> reason{};
        PQcancel(request.get(), reason.data(), reason.size());
    };
}

}  // namespace tidemark
