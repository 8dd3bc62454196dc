#include "project/connection_fields.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/text.h"
#include "project/settings.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

constexpr int max_port = 65'535;
constexpr int max_count = 10'000;

const std::map<std::string, std::vector<std::string>>& fields_by_type() {
    static const std::map<std::string, std::vector<std::string>> fields = {
        {"duckdb", {"database", "memory_limit", "threads"}},
        {"postgresql",
         {"host", "port", "user", "password", "database", "sslmode", "connect_timeout", "application_name",
          "pool_min_conns", "pool_max_conns"}},
        {"bigquery", {"project_id", "dataset", "location", "credentials_file", "use_adc", "timeout"}},
        {"trino", {"host", "port", "user", "password", "catalog", "ssl"}},
        {"mysql", {"host", "port", "user", "password", "database", "sslmode"}},
        {"sqlite", {"database"}},
    };
    return fields;
}

Shape shape_of(const std::string& type) {
    Shape shape{fmt::format("a {} connection", type), fields_by_type().at(type)};
    shape.keys.insert(shape.keys.end(),
                      {"type", "url", "target_schema", "stage_schema", "metadata_schema", "timezone"});
    return shape;
}

std::string type_named(std::string_view name) {
    return same_name(name, "postgres") ? "postgresql" : lower(name);
}

std::string scheme_of(const std::string& url) {
    const std::size_t end = url.find("://");
    return end == std::string::npos ? "" : type_named(url.substr(0, end));
}

// `type`, else the scheme of `url`.
std::optional<Located> type_of(const Yaml& fields, Diagnostics& diagnostics) {
    const Settings settings(fields, {"a connection", {"type", "url"}, Shape::UnknownKey::Ignored}, diagnostics);
    if (const std::optional<Located> type = settings.text("type")) return Located{type_named(type->text), type->span};
    const std::optional<Located> url = settings.text("url");
    if (url && !scheme_of(url->text).empty()) return Located{scheme_of(url->text), url->span};
    settings.require("type", "postgresql");
    return std::nullopt;
}

// Fills in `${NAME}` and `${NAME:-default}`. What the environment gives is not searched again.
std::string with_environment(const Located& value, Diagnostics& diagnostics) {
    const std::string& text = value.text;
    std::string filled;
    std::size_t done = 0;
    for (std::size_t open = text.find("${"); open != std::string::npos; open = text.find("${", done)) {
        const std::size_t close = text.find('}', open);
        if (close == std::string::npos) break;
        const std::string inside = text.substr(open + 2, close - open - 2);
        const std::size_t fallback = inside.find(":-");
        const std::string name = inside.substr(0, fallback);
        const char* const set = std::getenv(name.c_str());
        filled += text.substr(done, open - done);
        done = close + 1;
        if (fallback != std::string::npos && (set == nullptr || *set == '\0')) {
            filled += inside.substr(fallback + 2);
        } else if (set != nullptr) {
            filled += set;
        } else {
            // A mistyped default, as in ${NAME:secret}, may be a password.
            const std::string shown = name.substr(0, name.find_first_of(":-= "));
            diagnostics.error(value.part(open, done - open),
                              fmt::format("the environment variable {} is not set", shown),
                              fmt::format("set it, or give a default: ${{{}:-value}}", shown));
        }
    }
    return filled + text.substr(done);
}

Yaml with_environment(const YamlNode& fields, Diagnostics& diagnostics) {
    auto filled = std::make_shared<YamlNode>(fields);
    for (YamlNode::Entry& entry : filled->entries) {
        auto value = std::make_shared<YamlNode>(*entry.value);
        value->scalar.text = with_environment(value->scalar, diagnostics);
        entry.value = value;
    }
    return filled;
}

std::string text_or(const Settings& settings, const std::string& key, const std::string& otherwise = "") {
    const std::optional<Located> value = settings.text(key);
    return value ? value->text : otherwise;
}

std::string read_schema(const Settings& settings, const std::string& key, const std::string& otherwise) {
    const std::string written = text_or(settings, key, otherwise);
    const std::vector<std::string> parts = name_parts(written);
    return parts.size() == 1 ? parts.front() : lower(written);
}

std::string read_url(const Settings& settings, const std::string& type) {
    const std::optional<Located> url = settings.text("url");
    if (!url) return "";
    if (scheme_of(url->text) == type) return url->text;
    settings.diagnostics().error(url->span, fmt::format("this is not the URL of a {} database", type),
                                 fmt::format("start it with {}://", type));
    return "";
}

DuckDbSettings read_duckdb(const Settings& settings, const std::filesystem::path& folder) {
    const std::string url = read_url(settings, "duckdb");
    const std::string file =
        text_or(settings, "database", url.empty() ? "warehouse.duckdb" : url.substr(url.find("://") + 3));
    if (file.empty() || file.starts_with(":memory:")) {
        settings.diagnostics().error(settings.place_of("database"), "a warehouse needs a file to keep its history in",
                                     "write it as 'database: warehouse.duckdb'");
    }
    return {(folder / file).lexically_normal(), text_or(settings, "memory_limit"),
            settings.integer("threads", 1, max_count).value_or(0)};
}

PostgresSettings read_postgres(const Settings& settings) {
    PostgresSettings postgres;
    postgres.url = read_url(settings, "postgresql");
    postgres.host = text_or(settings, "host");
    postgres.user = text_or(settings, "user");
    postgres.database = text_or(settings, "database");
    postgres.application_name = text_or(settings, "application_name");
    // The blanks around a password are part of it.
    if (settings.text("password")) postgres.password = settings.find("password")->scalar.text;
    if (const std::optional<int> port = settings.integer("port", 1, max_port)) postgres.port = std::to_string(*port);
    const std::vector<std::string> modes = {"disable", "allow", "prefer", "require", "verify-ca", "verify-full"};
    if (const std::optional<std::size_t> mode = settings.one_of("sslmode", modes)) postgres.sslmode = modes[*mode];
    if (const std::optional<Interval> timeout = settings.interval("connect_timeout")) {
        postgres.connect_timeout = std::to_string(approximate_length(*timeout).count());
    }
    // 0 sets no limit.
    if (const int most = settings.integer("pool_max_conns", 0, max_count).value_or(0)) postgres.max_connections = most;
    return postgres;
}

bool is_supported(const Located& type, Diagnostics& diagnostics) {
    const std::vector<std::string> supported = {"duckdb", "postgresql"};
    if (type.text == supported[0] || type.text == supported[1]) return true;
    diagnostics.error(type.span, fmt::format("Tidemark cannot use a connection of type {}", in_quotes(type)),
                      suggest(type.text, supported));
    return false;
}

}  // namespace

void check_connection_fields(const Yaml& fields, Diagnostics& diagnostics) {
    Diagnostics unreported;
    const std::optional<Located> type = type_of(fields, unreported);
    if (type && fields_by_type().contains(type->text))
        const Settings checked(fields, shape_of(type->text), diagnostics);
}

std::optional<ConnectionSettings> read_connection(const YamlNode::Entry& connection,
                                                  const std::filesystem::path& folder,
                                                  const std::string& default_metadata_schema,
                                                  Diagnostics& diagnostics) {
    if (connection.value->kind == YamlNode::Kind::Null) {
        diagnostics.error(connection.key.span,
                          fmt::format("the connection {} has no fields", in_quotes(connection.key)),
                          "indent them below its name, starting with 'type'");
        return std::nullopt;
    }
    const std::size_t errors_before = diagnostics.error_count();
    const Yaml fields = with_environment(*connection.value, diagnostics);
    if (diagnostics.error_count() > errors_before) return std::nullopt;
    const std::optional<Located> type = type_of(fields, diagnostics);
    if (!type || !is_supported(*type, diagnostics)) return std::nullopt;

    const Settings settings(fields, shape_of(type->text), diagnostics);
    ConnectionSettings result;
    result.name = connection.key;
    if (type->text == "duckdb") {
        result.database = read_duckdb(settings, folder);
    } else {
        result.database = read_postgres(settings);
    }
    result.target_schema = read_schema(settings, "target_schema", "dw");
    result.stage_schema = read_schema(settings, "stage_schema", "stage");
    result.metadata_schema = read_schema(settings, "metadata_schema", default_metadata_schema);
    result.timezone = text_or(settings, "timezone", result.timezone);
    if (diagnostics.error_count() > errors_before) return std::nullopt;
    return result;
}

}  // namespace tidemark
