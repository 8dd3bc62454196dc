#include "run/run_log.h"

namespace tidemark {

void write_run_log(Connection& connection, const Dialect& dialect, const LedgerTables& tables,
                   const std::vector<RunRecord>& records) {
    if (records.empty()) return;
    const auto rows = each(records, [&](const RunRecord& record) {
        return row_of({Sql::literal(record.node), dialect.timestamp(record.started_at), Sql::literal(record.result),
                       Sql::number(record.rows.inserted), Sql::number(record.rows.updated),
                       Sql::number(record.rows.deleted), Sql::number(static_cast<std::int64_t>(record.seconds * 1000)),
                       Sql::literal(record.reason.c_str())});
    });
    connection.execute(
        sql("INSERT INTO {runs} VALUES\n    {rows}", {{"runs", tables.runs}, {"rows", Sql::join(rows, ",\n")}}));
}

std::vector<RunRecord> read_run_log(Connection& connection, const LedgerTables& tables, int most) {
    const Sql query = sql(R"(
        SELECT node, CAST(started_at AS VARCHAR), result, rows_inserted, rows_updated, rows_deleted, milliseconds, reason
        FROM (SELECT r.*, row_number() OVER (PARTITION BY node ORDER BY started_at DESC) AS age FROM {runs} AS r) AS aged
        WHERE age <= {most}
        ORDER BY started_at)",
                          {{"runs", tables.runs}, {"most", Sql::number(most)}});
    std::vector<RunRecord> records;
    for (const Row& row : connection.query(query).rows) {
        records.push_back({*row[0],
                           parse_timestamp(*row[1]).value(),
                           *row[2],
                           {std::stoll(*row[3]), std::stoll(*row[4]), std::stoll(*row[5])},
                           std::stod(*row[6]) / 1000,
                           *row[7]});
    }
    return records;
}

}  // namespace tidemark
