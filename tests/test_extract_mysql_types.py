"""What is particular to a MySQL source: its types, TLS and safe clock."""

import subprocess

import pytest

from harness.mariadb import FOR_TESTS, PASSWORD, MariaDbServer
from harness.sources import MySqlSource
from harness.type_table import TypeCase, assert_digests_agree, assert_types_arrive, define, numbers, quoted

LENIENT = "SET sql_mode = '';"
WIDEST = "9" * 35 + "." + "9" * 30
CASES = [
    TypeCase("TINYINT", "smallint", numbers(-128, 127)),
    TypeCase("TINYINT(1)", "smallint", numbers(5, 0)),
    TypeCase("TINYINT UNSIGNED", "smallint", numbers(255)),
    TypeCase("SMALLINT", "smallint", numbers(-32768, 32767)),
    TypeCase("SMALLINT UNSIGNED", "integer", numbers(65535)),
    TypeCase("MEDIUMINT", "integer", numbers(-8388608, 8388607)),
    TypeCase("MEDIUMINT UNSIGNED", "integer", numbers(16777215)),
    TypeCase("INT", "integer", numbers(-2**31, 2**31 - 1)),
    TypeCase("INT(8) ZEROFILL", "bigint", numbers(7, 2**32 - 1)),
    TypeCase("BIGINT", "bigint", numbers(-2**63, 2**63 - 1)),
    TypeCase("BIGINT UNSIGNED", "ubigint", numbers(0, 2**64 - 1), "numeric(20,0)"),
    TypeCase("YEAR", "smallint", numbers(0, 1901, 2155)),
    TypeCase("BIT(1)", "smallint", numbers(0, 1)),
    TypeCase("BIT(16)", "integer", numbers(258, 65535)),
    TypeCase("BIT(64)", "ubigint", numbers(2**64 - 1), "numeric(20,0)"),
    TypeCase("DECIMAL(4,4)", "decimal(4,4)", numbers("-0.9999", "0.0001", 0)),
    TypeCase("DECIMAL(10,2) UNSIGNED ZEROFILL", "decimal(10,2)", numbers("99999999.99", "1.50")),
    TypeCase("DECIMAL(38,0)", "decimal(38,0)", numbers(10**38 - 1, 1 - 10**38)),
    TypeCase("DECIMAL(65,30)", "text", numbers(WIDEST, "-" + WIDEST), "numeric(65,30)"),
    TypeCase("FLOAT", "real", numbers("1.2345678", "16777216", "3.402823e38", "1.1754944e-38")),
    TypeCase("DOUBLE", "double precision", numbers("0.30000000000000004e0", "1.7976931348623157e308", "5e-324")),
    TypeCase("VARCHAR(20)", "text", quoted("🌊 å", "", " trailing ", "NULL")),
    TypeCase("CHAR(4) CHARACTER SET latin1", "text", quoted("é€")),
    TypeCase("TEXT COLLATE utf8mb4_bin", "text", {f"REPEAT('é', {n})": "é" * n for n in (128, 129, 5000, 1)}),
    TypeCase("ENUM('a', 'b')", "text", quoted("b")),
    TypeCase("SET('a', 'b')", "text", quoted("a,b", "")),
    TypeCase("INET6", "text", quoted("2001:db8::1")),
    TypeCase("JSON", "json", quoted("null", '{"a": [1, 2.50, "🌊"]}')),
    TypeCase("UUID", "uuid", quoted("ffffffff-0000-4000-8000-0123456789ab")),
    TypeCase("BINARY(1)", "bytea", {"X'00'": r"\x00"}),
    TypeCase("BLOB", "bytea", {"X'FF'": r"\xFF", "''": ""}),
    TypeCase("DATE", "date", {**quoted("0001-01-01", "9999-12-31"), "'0000-00-00'": None}),
    TypeCase("DATETIME(6)", "timestamp",
             {**quoted("1000-01-01 00:00:00.000001", "9999-12-31 23:59:59.999999"), "'0000-00-00'": None}),
    TypeCase("TIMESTAMP(6) NULL", "timestamptz", {"'1970-01-01 00:00:01'": "1970-01-01 00:00:01+00", "0": None,
                                                  "'2038-01-19 03:14:07.999999'": "2038-01-19 03:14:07.999999+00"}),
    TypeCase("TIME(6)", "interval", quoted("838:59:59.999999", "-838:59:59", "-00:00:00.000001")),
]


def test_every_type_arrives_with_its_extremes(project, mysql_source):
    assert_types_arrive(project, mysql_source, CASES, LENIENT)


def test_zero_dates_are_counted_and_half_dates_refused(project, mysql_source):
    mysql_source.execute(f"{LENIENT} CREATE TABLE visits (id INT PRIMARY KEY, day DATE);"
                         "INSERT INTO visits VALUES (1, '0000-00-00'), (2, '0000-00-00')")
    define(project, "visits")
    assert "2 zero dates in 'day' became NULL" in project.run().output
    mysql_source.execute(f"{LENIENT} INSERT INTO visits VALUES (3, '2024-05-00')")
    output = project.run(status=1).output
    assert "2024-05-00" in output and "columns: {day: text}" in output
    define(project, "visits", "columns: {day: text}")
    project.run()
    assert project.sql("SELECT day FROM stage.visits ORDER BY id") == [("0000-00-00",)] * 2 + [("2024-05-00",)]


def test_digests_agree_with_the_warehouse(project, mysql_source):
    mysql_source.execute("""
        CREATE TABLE berths (port VARCHAR(9) CHARACTER SET latin1, n BIGINT UNSIGNED, day DATE, updated_at TIMESTAMP(6),
                             PRIMARY KEY (port, n, day));
        INSERT INTO berths VALUES ('Tromsø', 18446744073709551615, '1900-01-01', '2024-01-01 10:00:00.000001'),
                                  ('Oslo', 0, '2024-01-01', '1999-01-01')""")
    assert_digests_agree(project, mysql_source, "berths")


def test_names_keep_their_case_and_odd_columns_arrive(duckdb_project, mysql_source):
    mysql_source.execute("CREATE TABLE Ports (id INT PRIMARY KEY, `a``b` FLOAT, hidden INT INVISIBLE, spot POINT);"
                         "INSERT INTO Ports (id, `a``b`, hidden, spot) VALUES (1, 1.2345678, 3, POINT(0, 0))")
    define(duckdb_project, "Port")
    assert "did you mean 'Ports'?" in duckdb_project.command("check").expect(2).stderr
    (duckdb_project.folder / "models/Port.sql").unlink()
    define(duckdb_project, "Ports", "columns: {'a`b': text}")
    duckdb_project.run()
    assert duckdb_project.sql('SELECT "a`b", hidden, octet_length(spot) FROM stage.ports') == [("1.2345678", "3", "25")]


@pytest.fixture
def orders(duckdb_project, mysql_source):
    mysql_source.execute("CREATE TABLE orders (id INT PRIMARY KEY, updated_at TIMESTAMP(6) DEFAULT NOW(6));"
                         "INSERT INTO orders VALUES (1, '2024-01-01')")
    define(duckdb_project, "orders", "reconcile: never")
    return duckdb_project


def test_a_row_that_commits_late_is_not_skipped(orders, mysql_source):
    slow = mysql_source.transaction("INSERT INTO orders (id) VALUES (2)")
    # Without the wait, whole seconds alone would keep the mark behind the open row.
    mysql_source.execute("DO SLEEP(1.1); INSERT INTO orders (id) VALUES (3)")
    assert orders.run().rows_written == 2
    slow.commit()
    orders.run()
    assert orders.sql("SELECT id FROM stage.orders ORDER BY id") == [("1",), ("2",), ("3",)]


def test_the_safe_clock_is_in_doubt_without_process_or_innodb(orders, mysql_source):
    reader = f"reader_{mysql_source.database}"
    mysql_source.execute(f"GRANT SELECT ON {mysql_source.database}.* TO {reader}@'127.0.0.1' IDENTIFIED BY 'a@b/c'")
    define(orders, "orders")
    orders.run()
    url = f"mariadb://{reader}:a%40b%2Fc@127.0.0.1:{mysql_source.server.port}/{mysql_source.database}"
    orders.add_connection("app", {"url": url})
    assert "PROCESS" in orders.run().output
    mysql_source.configure()
    assert "PROCESS" not in orders.run().output
    mysql_source.execute("ALTER TABLE orders ENGINE = MyISAM")
    assert "MyISAM" in orders.run().output


def test_a_server_without_tls_and_a_wrong_password_are_refused(orders, mysql_source):
    for mode in ("require", "verify-ca", "verify-full"):
        mysql_source.configure(sslmode=mode)
        output = orders.run(status=1).output
        assert "TLS" in output and PASSWORD not in output
    mysql_source.configure(sslmode="prefer", password="wrong-9c1d")
    output = orders.run(status=1).output
    assert "Access denied" in output and "wrong-9c1d" not in output


def certificate(folder, name):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=localhost", "-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"],
                   check=True, capture_output=True)
    return {"ssl-cert": str(folder / f"{name}.pem"), "ssl-key": str(folder / f"{name}.key")}


def test_tls_modes(duckdb_project):
    project = duckdb_project
    certificate(project.folder, "stranger")
    project.write("models/cipher.sql", """
        DEFINE TABLE cipher
            source:
                connection: app
                query: SELECT length(variable_value) > 0 AS is_encrypted FROM information_schema.session_status
                       WHERE variable_name = 'Ssl_cipher'
        """)
    with MariaDbServer({**FOR_TESTS, **certificate(project.folder, "own")}) as server:
        plain = MySqlSource(project, server).connection

        def outcome(sslmode, **settings):
            project.add_connection("app", {**plain, "sslmode": sslmode, **settings})
            result = project.command("run")
            if result.status != 0:
                return "refused" if "TLS" in result.output else result.output
            return {"1": "encrypted", "0": "plain"}[project.sql("SELECT is_encrypted FROM stage.cipher")[0][0]]

        assert outcome("disable") == "plain"
        assert outcome(None) == "encrypted"
        assert outcome("require") == "encrypted"
        assert outcome("verify-ca", sslrootcert="own.pem") == "encrypted"
        assert outcome("verify-ca", sslrootcert="stranger.pem") == "refused"
        assert outcome("verify-ca") == "refused"
        assert outcome("verify-full", sslrootcert="own.pem", host="localhost") == "encrypted"
        assert outcome("verify-full", sslrootcert="own.pem") == "refused"
        assert outcome("verify-full", host="localhost") == "refused"
