"""Trino's client protocol, its login and the lease, on a real server."""

import itertools
import signal
import threading
import time
import uuid
from contextlib import suppress

import pytest

from harness.gateway import Fault, gateway, watching
from harness.program import PATIENCE_SECONDS
from harness.server import HOST, free_port
from harness.trino import PASSWORD, TrinoError, make_certificate

TEXT_FORMS = [
    ("boolean", "true", "true"),
    ("bigint", "-9223372036854775807", "-9223372036854775807"),
    ("double", "100", "100.0"),
    ("double", "0.1e0 + 0.2e0", "0.30000000000000004"),
    ("double", "1e300", "1e+300"),
    ("double", "-infinity()", "-Infinity"),
    ("real", "1.1", "1.1"),
    ("decimal(38, 2)", "123456789012345678901234567890.10", "123456789012345678901234567890.10"),
    ("varchar", "'1.500 é UTC'", "1.500 é UTC"),
    ("date", "'2024-01-31'", "2024-01-31"),
    ("time(6)", "'10:00:00.50'", "10:00:00.5"),
    ("timestamp(6)", "'2024-01-31 10:00:00'", "2024-01-31 10:00:00"),
    ("timestamp(9)", "'2024-01-31 10:00:00.000000010'", "2024-01-31 10:00:00.00000001"),
    ("timestamp(6) with time zone", "'2024-01-31 10:00:00.25'", "2024-01-31 10:00:00.25+00"),
    ("timestamp(3) with time zone", "'2024-01-31 10:00:00 Asia/Tokyo'", "2024-01-31 10:00:00 Asia/Tokyo"),
]


def ask(project, statement):
    with project.server.session(project.catalog) as session:
        return session.execute(statement)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class EndlessQuery:
    """Takes hours, and can be found on the server. Whatever is left of it is killed with the project."""

    def __init__(self, project):
        self._project = project
        self._mark = uuid.uuid4().hex
        self.text = f"SELECT max(orderkey) AS n FROM tpch.sf100000.orders WHERE comment <> '{self._mark}'"
        project.on_close(self._kill)

    def states(self):
        return [state for state, _ in self._queries()]

    def _queries(self):
        return ask(self._project, f"""
            SELECT state, query_id FROM system.runtime.queries
            WHERE query LIKE '%{self._mark}%' AND source <> 'tests' AND query NOT LIKE '%LIMIT 0%' ORDER BY created""")

    def _kill(self):
        for _, query in self._queries():
            with suppress(TrinoError):
                ask(self._project, f"CALL system.runtime.kill_query('{query}', 'the test is over')")


def test_every_page_of_a_large_result_arrives_once(trino_project):
    rows = trino_project.sql_as_written("""
        SELECT a * 1000 + b, rpad('', 100, 'x')
        FROM UNNEST(sequence(0, 99)) AS t (a), UNNEST(sequence(0, 999)) AS u (b) ORDER BY 1""")
    assert [number for number, _ in rows] == [str(number) for number in range(100_000)]


def test_values_have_a_short_text_that_casts_back(trino_project):
    values = [f"CAST({value} AS {kind})" for kind, value, _ in TEXT_FORMS]
    assert trino_project.sql_as_written(f"SELECT {', '.join(values)}") == [tuple(text for *_, text in TEXT_FORMS)]
    casts = [f"CAST('{text}' AS {kind}) = {value}" for (kind, _, text), value in zip(TEXT_FORMS, values)]
    assert trino_project.sql_as_written(f"SELECT {', '.join(casts)}") == [("true",) * len(casts)]
    assert trino_project.sql_as_written("SELECT NULL, ARRAY['a', NULL], MAP(ARRAY['k'], ARRAY[1]), ROW(1, 'b')") == [
        (None, '["a",null]', '{"k":1}', '[1,"b"]')]


def test_an_error_points_at_its_place_and_stops_the_script(trino_project):
    result = trino_project.command("sql", "SELECT 1;\nSELECT\n 'é', nope; CREATE SCHEMA late").expect(1)
    assert "<statements>:3:7: error: Column 'nope' cannot be resolved" in result.stderr
    assert ["late"] not in ask(trino_project, "SHOW SCHEMAS")


def test_statements_share_a_session(trino_project):
    trino_project.configure(timezone="Asia/Tokyo")
    session = trino_project.sql_as_written("SELECT current_timezone(), current_catalog")
    assert session == [("Asia/Tokyo", trino_project.catalog)]
    assert trino_project.sql_as_written("""
        USE tpch.tiny;
        SET TIME ZONE 'Europe/Oslo';
        PREPARE named FROM SELECT name, current_timezone(), 'a,b=é' FROM region WHERE regionkey = ?;
        START TRANSACTION; COMMIT; START TRANSACTION READ ONLY;
        EXECUTE named USING 2""") == [("ASIA", "Europe/Oslo", "a,b=é")]
    setting = "SET SESSION query_max_run_time = '7h'; {} SHOW SESSION LIKE 'query_max_run_time'"
    assert trino_project.sql_as_written(setting.format(""))[0][1] == "7h"
    assert trino_project.sql_as_written(setting.format("RESET SESSION query_max_run_time;"))[0][1] != "7h"
    assert trino_project.sql_as_written("CREATE SCHEMA no_result") == []


def test_an_interrupt_cancels_the_query_on_the_server(trino_project):
    query = EndlessQuery(trino_project)
    running = trino_project.start("sql", query.text)
    wait_until(lambda: query.states() == ["RUNNING"])
    running.process.send_signal(signal.SIGINT)
    assert "interrupted" in running.finish().expect(1).stderr
    wait_until(lambda: query.states() == ["FAILED"])


def test_a_statement_takes_effect_once_through_a_failing_gateway(trino_project):
    trino_project.sql_as_written("CREATE SCHEMA s; CREATE TABLE s.t (n integer)")
    faults = {
        "POST": iter([Fault(503), Fault(429, {"Retry-After": "1"}), Fault(504, reaches_server=True)]),
        "GET": itertools.cycle([Fault(502, reaches_server=True), Fault(0, reaches_server=True), None]),
    }
    posted = []

    def fault_for(method, _):
        if method == "POST":
            posted.append(time.monotonic())
        return next(faults[method], None)

    with gateway(trino_project.server.port, fault_for) as port:
        trino_project.configure(port=port)
        rows = trino_project.sql_as_written("INSERT INTO s.t VALUES 1, 2; SELECT n FROM s.t ORDER BY n")
        assert rows == [("1",), ("2",)]
    assert posted[2] - posted[1] >= 1
    assert ask(trino_project, "SELECT count(*) FROM s.t") == [[2]]


@pytest.mark.parametrize("status, words", [(500, "HTTP 500"), (307, "HTTP 307"), (200, "not one of Trino's")])
def test_any_other_answer_is_final(trino_project, status, words):
    requests = []
    with gateway(trino_project.server.port,
                 lambda method, _: requests.append(method) or Fault(status, {"Location": "/moved"})) as port:
        trino_project.configure(port=port)
        assert words in trino_project.command("sql", "SELECT 1").expect(1).stderr
    assert requests == ["POST"]


def test_a_password_logs_in_over_verified_tls_only(trino_project, tmp_path):
    server = trino_project.server
    make_certificate(tmp_path / "other.pem", tmp_path / "other.key")
    sound = {"host": HOST, "port": server.tls_port, "ssl": True, "password": PASSWORD,
             "sslrootcert": str(server.certificate)}
    trino_project.configure(**sound)
    assert trino_project.sql_as_written("SELECT current_user") == [("tidemark",)]
    for mistake, words in [
        ({"password": "s3cret, but wrong"}, "refused the login"),
        ({"sslrootcert": None}, "set 'sslrootcert'"),
        ({"sslrootcert": str(tmp_path / "other.pem")}, "certificate"),
        ({"host": "localhost"}, "certificate"),
        ({"ssl": False, "port": server.port, "sslrootcert": None}, "needs TLS"),
        ({"port": free_port()}, "cannot reach Trino"),
    ]:
        trino_project.configure(**{**sound, **mistake})
        result = trino_project.command("sql", "SELECT 1")
        assert result.status != 0 and words in result.stderr and "s3cret" not in result.output, result


def test_the_password_does_not_follow_a_link_out_of_tls(trino_project):
    server = trino_project.server
    # Trino does not know that this gateway ends TLS, so its links start with http://.
    with gateway(server.port, lambda *_: None, keys=server.keys) as port:
        trino_project.configure(port=port, ssl=True, password=PASSWORD, sslrootcert=str(server.certificate))
        assert "the login is not sent" in trino_project.command("sql", "SELECT 1").expect(1).stderr


def test_a_url_stands_for_the_fields(trino_project):
    url = f"trino://an%20analyst@{HOST}:{trino_project.server.port}/TPCH"
    trino_project.add_connection("by_url", {"url": url})
    trino_project.add_connection("misspelt", {"url": url + "?tls=true"})
    query = ("sql", "--format", "csv", "SELECT current_user || current_catalog AS who")
    assert trino_project.command(*query, "--connection", "by_url").expect(0).stdout == "who\nan analysttpch\n"
    assert "a part that Tidemark cannot read" in trino_project.command(*query, "--connection", "misspelt").stderr


def test_bigquery_is_not_connected_to(duckdb_project):
    duckdb_project.add_connection("cloud", {"type": "bigquery", "project_id": "p", "dataset": "d", "use_adc": True})
    assert "tidemark build" in duckdb_project.command("sql", "--connection", "cloud", "SELECT 1").expect(2).stderr


def write_model(project, query):
    project.write("models/numbers.sql", f"DEFINE MART numbers\n    materialization: table\nAS (\n{query}\n)\n")


def test_runs_that_race_for_the_lease_take_turns(trino_project):
    write_model(trino_project, "SELECT 1 AS n")
    for racer in [trino_project.start("run", "--lock-timeout", "100") for _ in range(3)]:
        racer.finish().expect(0)
    assert trino_project.sql_as_written("SELECT n FROM dw.numbers") == [("1",)]
    holders = ask(trino_project, """SELECT summary['total-records'] FROM tidemark."lease$snapshots"
                                    WHERE operation = 'delete' ORDER BY committed_at""")
    assert holders == [["0"]] * 3


def test_a_held_lease_refuses_a_run_and_a_dead_holder_is_stopped(trino_project):
    query = EndlessQuery(trino_project)
    write_model(trino_project, query.text)
    holder = trino_project.start("run")
    wait_until(lambda: "RUNNING" in query.states())
    write_model(trino_project, "SELECT BIGINT '1' AS n")
    refused = trino_project.command("run", "--lock-timeout", "0").expect(1)
    assert f"is held by another run (process {holder.process.pid} on " in refused.output

    holder.kill()
    trino_project.run("--lock-timeout", "0")
    assert query.states()[-1] == "FAILED"
    rows = trino_project.sql_as_written("SELECT n, (SELECT count(*) FROM tidemark.lease) FROM dw.numbers")
    assert rows == [("1", "0")]


def test_a_holder_on_another_machine_is_dead_once_its_lease_runs_out(trino_project):
    write_model(trino_project, "SELECT 1 AS n")
    trino_project.run()
    ask(trino_project, """
        INSERT INTO tidemark.lease
        VALUES ('h', 'i', 'its tag', 'far away', 'other', 4194303, now(), now() + INTERVAL '1' HOUR)""")
    assert "far away" in trino_project.command("run", "--lock-timeout", "0").expect(1).output
    ask(trino_project, "UPDATE tidemark.lease SET expires = now()")
    trino_project.run("--lock-timeout", "0")


def test_a_run_that_loses_its_lease_stops_before_it_writes(trino_project):
    write_model(trino_project, "SELECT 1 AS n")
    trino_project.run()
    write_model(trino_project, "SELECT 2 AS n")
    has_ended = threading.Event()

    def stall(statement):
        """Until the next renewal finds the lease gone."""
        if "SELECT 2 AS n" in statement and "LIMIT 0" not in statement:
            ask(trino_project, "UPDATE tidemark.lease SET expires = taken")
            has_ended.wait(PATIENCE_SECONDS)
            return Fault(0)
        return None

    with watching(trino_project, stall):
        assert "lease on the warehouse could not be renewed" in trino_project.command("run").expect(1).output
        has_ended.set()
    assert trino_project.sql_as_written("SELECT n FROM dw.numbers") == [("1",)]
    trino_project.run("--lock-timeout", "0")
    assert trino_project.sql_as_written("SELECT n FROM dw.numbers") == [("2",)]


def test_a_foreign_table_named_lease_is_left_alone(trino_project):
    write_model(trino_project, "SELECT 1 AS n")
    trino_project.sql_as_written("CREATE SCHEMA tidemark; CREATE TABLE tidemark.lease AS SELECT 'flat 4' AS id")
    assert "choose another 'metadata_schema'" in trino_project.command("run").expect(1).output
    assert trino_project.sql_as_written("SELECT * FROM tidemark.lease") == [("flat 4",)]
