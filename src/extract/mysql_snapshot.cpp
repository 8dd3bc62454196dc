#include "extract/mysql_snapshot.h"

#include <fmt/core.h>
#include <mariadb/mysqld_error.h>

#include <algorithm>
#include <thread>

#include "extract/written_name.h"

namespace tidemark {
namespace {

namespace chrono = std::chrono;

// The server renews INNODB_TRX only once nobody has read it for 0.1 s.
constexpr chrono::milliseconds cache_life{120};
constexpr int most_tries = 4;

struct OpenWork {
    std::optional<std::int64_t> oldest_start;  // In seconds from 1970.
    std::optional<std::string> doubt;
};

void begin(MySqlSession& session) {
    session.run(sql("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"));
}

// A statement that waits for a table's lock has its NOW() already, but no transaction yet.
OpenWork list_open_work(MySqlSession& session) {
    const Sql query = sql(R"(
        SELECT max(is_own), min(CASE WHEN NOT is_own THEN started END)
        FROM (
            SELECT trx_mysql_thread_id = CONNECTION_ID() AS is_own, floor(UNIX_TIMESTAMP(trx_started)) AS started
            FROM information_schema.INNODB_TRX
            UNION ALL
            SELECT 0, UNIX_TIMESTAMP() - time FROM information_schema.PROCESSLIST
            WHERE command IN ('Query', 'Execute') AND id <> CONNECTION_ID()
        ) AS work)");
    for (int attempt = 0; attempt < most_tries; ++attempt) {
        if (attempt > 0) std::this_thread::sleep_for(cache_life);
        const MySqlSession::Row row = session.run(query).front();
        // The list is known to be fresh once it shows this session's own transaction.
        if (row[0] == "1") return {row[1].empty() ? std::nullopt : std::optional(std::stoll(row[1])), std::nullopt};
    }
    return {std::nullopt, "the server's list of open transactions is stale, as another client keeps reading it"};
}

OpenWork open_work(MySqlSession& session) {
    OpenWork work;
    begin(session);
    try {
        work = list_open_work(session);
    } catch (const MySqlError& error) {
        if (error.code() != ER_SPECIFIC_ACCESS_DENIED_ERROR) throw;
        work.doubt = "the user lacks the PROCESS privilege, and cannot see open transactions";
    }
    session.run(sql("ROLLBACK"));
    return work;
}

std::optional<std::string> doubt_of_engine(MySqlSession& session, const Located& name) {
    WrittenTable table;
    try {
        table = written_table(name);
    } catch (const SourceMistake&) {
        return std::nullopt;  // It fails its own node, when that is described.
    }
    const std::vector<MySqlSession::Row> engines =
        session.run(sql(R"(
            SELECT engine FROM information_schema.TABLES
            WHERE table_schema = {schema} AND table_name = {name} AND engine <> 'InnoDB')",
                        {{"schema", schema_value(session, table.schema)}, {"name", session.literal(table.name)}}));
    if (engines.empty()) return std::nullopt;
    return fmt::format("the table {} is stored by {}, not by InnoDB", in_quotes(name), engines[0][0]);
}

Timestamp time_of(MySqlSession& session, const Sql& expression) {
    return parse_timestamp(session.run(sql("SELECT {time}", {{"time", expression}})).front().front()).value();
}

}  // namespace

Sql schema_value(const MySqlSession& session, const std::string& schema) {
    return schema.empty() ? sql("DATABASE()") : session.literal(schema);
}

SourceClocks begin_mysql_snapshot(MySqlSession& session, const std::vector<const DatabaseOrigin*>& origins) {
    // INNODB_TRX gives times in the zone of the server's machine, whatever the session's is. A server's own limit on
    // rows would cut results short in silence, and its timeout would end a read that waits for the warehouse.
    session.run(sql(R"(
        SET NAMES utf8mb4, time_zone = 'SYSTEM', sql_select_limit = 18446744073709551615, net_write_timeout = 3600)"));
    session.run(sql("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"));
    const MySqlSession::Row server = session.run(sql("SELECT UNIX_TIMESTAMP(), @@global.read_only + 0")).front();
    // Before the snapshot: a writer that commits between the two would be missed.
    const OpenWork work = open_work(session);
    session.run(sql("SET time_zone = '+00:00'"));
    begin(session);

    // In whole seconds, to which a column may cut its stamps. A transaction starts just after its first NOW().
    std::int64_t safe = std::stoll(server[0]);
    if (work.oldest_start) safe = std::min(safe, *work.oldest_start - 1);
    SourceClocks clocks;
    clocks.clock = time_of(session, sql("NOW(6)"));
    clocks.safe_clock = Timestamp(chrono::seconds(safe));
    clocks.local_safe_clock = time_of(
        session, sql("CONVERT_TZ(FROM_UNIXTIME({safe}), '+00:00', @@global.time_zone)", {{"safe", Sql::number(safe)}}));
    clocks.doubt = work.doubt;
    if (server[1] != "0") clocks.doubt = "the server is read-only, and a replica shows none of its primary's writers";
    for (const DatabaseOrigin* origin : origins) {
        if (!clocks.doubt && origin->table) clocks.doubt = doubt_of_engine(session, *origin->table);
    }
    clocks.quiet = !clocks.doubt && !work.oldest_start;
    return clocks;
}

}  // namespace tidemark
