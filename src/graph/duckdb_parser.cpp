#include "graph/duckdb_parser.h"

#include <future>
#include <nlohmann/json.hpp>
#include <span>
#include <thread>

#include "base/duckdb_handle.h"
#include "base/errors.h"
#include "graph/duckdb_tree.h"
#include "sql/sql.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

using Json = nlohmann::json;

// A PIVOT that does not list its values becomes several statements, of which DuckDB gives no tree. What it pivots is
// then taken to be each name after PIVOT, FROM or JOIN.
Parse parse_pivot(std::string_view text) {
    const std::vector<Token> tokens = tokenize(text);
    const auto defines_cte = [&](const std::string& name) {
        for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
            if (tokens[at].is_name() && tokens[at].name() == name && tokens[at + 1].is("as") && tokens[at + 2].is("("))
                return true;
        }
        return false;
    };
    Parse parse{{{}, nullptr, "a PIVOT that does not list its values"}};
    bool pivots = false;
    for (const Token& token : tokens) {
        pivots = pivots || token.is("pivot");
        if (!token.is("pivot") && !token.is("from") && !token.is("join")) continue;
        auto reference = reference_at(text, token.end(), true);
        if (reference && !defines_cte(reference->name.front())) parse.query.tables.push_back(std::move(*reference));
    }
    return pivots ? parse : Parse{.error = not_one_query};
}

Parse read_tree(std::string_view text, std::string_view serialized) {
    const Json tree = Json::parse(serialized, nullptr, false);
    if (tree.is_discarded()) return {.error = "the query holds a number that is out of range"};
    if (tree.value("error_type", "") == "not implemented") return parse_pivot(text);
    if (tree.value("error", false))
        return {.error = tree.value("error_message", ""), .error_character = std::stoul(tree.value("position", "0"))};
    if (!tree.contains("statements") || tree["statements"].size() != 1) return {.error = not_one_query};
    return {query_from_tree(text, tree["statements"][0]["node"])};
}

std::vector<Parse> parse_share(duckdb_database database, std::span<const std::string_view> texts) {
    const Sql query =
        sql("SELECT json_serialize_sql(unnest([{texts}]), skip_null := true, skip_empty := true, skip_default := true)",
            {{"texts", commas(each(texts, Sql::literal))}});
    DuckDbSession session;
    DuckDbResult result;
    duckdb_connect(database, session.address());
    if (duckdb_query(session.get(), query.text().c_str(), result.address()) != DuckDBSuccess) {
        throw Failure(std::string("cannot parse the models: ") + duckdb_result_error(result.address()));
    }
    std::vector<Parse> parses;
    while (parses.size() < texts.size()) {
        const DuckDbChunk chunk(duckdb_fetch_chunk(*result.address()));
        auto* trees =
            static_cast<duckdb_string_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk.get(), 0)));
        for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk.get()); ++row) {
            parses.push_back(read_tree(texts[parses.size()],
                                       {duckdb_string_t_data(&trees[row]), duckdb_string_t_length(trees[row])}));
        }
    }
    return parses;
}

}  // namespace

std::vector<Parse> parse_with_duckdb(const std::vector<std::string_view>& texts) {
    if (texts.empty()) return {};
    DuckDbHandle<duckdb_config, duckdb_destroy_config> config;
    duckdb_create_config(config.address());
    duckdb_set_config(config.get(), "threads", "1");
    duckdb_set_config(config.get(), "enable_external_access", "false");
    DuckDbDatabase database;
    if (duckdb_open_ext(nullptr, database.address(), config.get(), nullptr) != DuckDBSuccess)
        throw Failure("cannot start DuckDB's parser");

    constexpr std::size_t least_share = 50;
    const std::size_t share =
        std::max(least_share, texts.size() / std::max(1U, std::thread::hardware_concurrency()) + 1);
    std::vector<std::future<std::vector<Parse>>> shares;
    for (std::size_t first = 0; first < texts.size(); first += share) {
        shares.push_back(std::async(first == 0 ? std::launch::deferred : std::launch::async, parse_share,
                                    database.get(),
                                    std::span(texts).subspan(first, std::min(share, texts.size() - first))));
    }
    std::vector<Parse> parses;
    for (auto& finished : shares) {
        for (Parse& parse : finished.get()) parses.push_back(std::move(parse));
    }
    return parses;
}

}  // namespace tidemark
