#include "extract/mysql_session.h"

#include <mariadb/errmsg.h>
#include <mariadb/mysqld_error.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "plan/outside.h"

namespace tidemark {
namespace {

constexpr unsigned connect_seconds = 10;
constexpr my_bool yes = 1;

[[noreturn]] void throw_error(unsigned code, const std::string& reason) {
    // The last is a table that was truncated or rebuilt after the snapshot began, so that it needs a new one.
    constexpr auto passing =
        std::to_array<unsigned>({CR_CONNECTION_ERROR, CR_CONN_HOST_ERROR, CR_UNKNOWN_HOST, CR_SERVER_GONE_ERROR,
                                 CR_SERVER_LOST, CR_SERVER_LOST_EXTENDED, CR_ERR_NET_READ, CR_ERR_NET_WRITE,
                                 ER_CON_COUNT_ERROR, ER_SERVER_SHUTDOWN, ER_CONNECTION_KILLED, ER_TABLE_DEF_CHANGED});
    const std::string message = "MySQL: " + reason;
    if (std::ranges::count(passing, code) > 0) throw SourceLost(message);
    throw MySqlError(code, message);
}

MYSQL* new_handle() {
    // The library would set itself up on first use, but not safely among threads.
    static const int failed = mysql_library_init(0, nullptr, nullptr);
    MYSQL* const handle = failed != 0 ? nullptr : mysql_init(nullptr);
    if (handle == nullptr) throw Failure("MySQL's client library could not start");
    return handle;
}

void set_tls(MYSQL* handle, const MySqlSettings& settings) {
    const bool verifies = settings.sslmode.starts_with("verify");
    const bool has_authority = !settings.sslrootcert.empty();
    // Any public authority signs for anyone, so without one of the user's the host's name must be checked too.
    const my_bool checks_name = settings.sslmode == "verify-full" || (verifies && !has_authority) ? 1 : 0;
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &checks_name);
    if (checks_name == 0) {
        // Leaves out the methods that would hand the password itself to whoever answers.
        mysql_options(handle, MARIADB_OPT_RESTRICTED_AUTH,
                      "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519");
    }
    if (settings.sslmode == "disable") return;
    mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &yes);
    if (has_authority) mysql_options(handle, MYSQL_OPT_SSL_CA, settings.sslrootcert.c_str());
}

// Through a copy of the socket, since the library closes its own when a read fails.
std::function<void()> line_cutter(MYSQL* handle) {
    const int line = dup(mysql_get_socket(handle));
    const std::shared_ptr<void> closer(nullptr, [line](void* /*nothing*/) { close(line); });
    return [line, closer] { shutdown(line, SHUT_RDWR); };
}

const char* null_if_empty(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
}

}  // namespace

void throw_error_of(MYSQL_STMT* statement) {
    // A line that breaks between two rows is noted on the connection, not on the statement.
    if (mysql_stmt_errno(statement) == 0) throw_error(mysql_errno(statement->mysql), mysql_error(statement->mysql));
    throw_error(mysql_stmt_errno(statement), mysql_stmt_error(statement));
}

MySqlSession::MySqlSession(const MySqlSettings& settings) : handle_(new_handle(), mysql_close) {
    MYSQL* const handle = handle_.get();
    const bool is_socket = settings.host.starts_with('/');
    // Left to itself, the library takes `localhost` for a socket and ignores the port.
    const unsigned protocol = is_socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    const unsigned sends_local_files = 0;
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &sends_local_files);
    mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set_tls(handle, settings);
    if (mysql_real_connect(handle, is_socket || settings.host.empty() ? "localhost" : settings.host.c_str(),
                           null_if_empty(settings.user), null_if_empty(settings.password),
                           null_if_empty(settings.database), settings.port.empty() ? 0 : std::stoi(settings.port),
                           is_socket ? settings.host.c_str() : nullptr, 0) == nullptr) {
        throw_last_error();
    }
    stop_ = std::make_unique<OnCancel>(line_cutter(handle));
    // Despite its name, SSL_ENFORCE goes on in plain text when the server has no TLS.
    const bool needs_tls = settings.sslmode == "require" || settings.sslmode.starts_with("verify");
    if (needs_tls && mysql_get_ssl_cipher(handle) == nullptr) {
        throw Failure("MySQL: the server offers no TLS, which 'sslmode: " + settings.sslmode +
                      "' requires. Turn it on there, or change 'sslmode'");
    }
}

void MySqlSession::throw_last_error() const {
    throw_error(mysql_errno(handle_.get()), mysql_error(handle_.get()));
}

std::vector<MySqlSession::Row> MySqlSession::run(const Sql& statement) {
    const std::string text = statement.text();
    if (mysql_real_query(handle_.get(), text.data(), text.size()) != 0) throw_last_error();
    std::vector<Row> rows;
    if (mysql_field_count(handle_.get()) == 0) return rows;
    const MySqlResult result(mysql_store_result(handle_.get()), mysql_free_result);
    if (!result) throw_last_error();
    while (MYSQL_ROW values = mysql_fetch_row(result.get())) {
        Row& row = rows.emplace_back();
        for (unsigned index = 0; index < mysql_num_fields(result.get()); ++index)
            row.emplace_back(values[index] == nullptr ? "" : values[index]);
    }
    return rows;
}

MySqlStatement MySqlSession::prepare(const Sql& query) {
    MySqlStatement statement(mysql_stmt_init(handle_.get()), mysql_stmt_close);
    if (!statement) throw_last_error();
    const std::string text = query.text();
    if (mysql_stmt_prepare(statement.get(), text.data(), text.size()) != 0) throw_error_of(statement.get());
    return statement;
}

Sql MySqlSession::literal(const std::string& text) const {
    std::string escaped(2 * text.size() + 1, '\0');
    escaped.resize(mysql_real_escape_string(handle_.get(), escaped.data(), text.data(), text.size()));
    return Sql::verbatim("'" + escaped + "'");
}

}  // namespace tidemark
