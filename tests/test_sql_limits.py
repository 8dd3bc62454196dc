"""SQL past the limits of nesting is refused with its place, and SQL just within them is parsed."""

import pytest

from harness.player import play

BRACKETS = "more than 100 deep"
CHAIN = "more than 900"
SHAPES = {
    "brackets": (BRACKETS, lambda n: "SELECT " + "(" * n + "1" + ")" * n + " AS a"),
    "subqueries": (BRACKETS, lambda n: "SELECT a FROM (" * n + "SELECT 1 AS a" + ") AS t" * n),
    "cases": (BRACKETS, lambda n: "SELECT " + "CASE WHEN true THEN " * n + "1" + " END" * n + " AS a"),
    "sums": (CHAIN, lambda n: "SELECT 1" + " + 1" * n + " AS a"),
    "casts": (CHAIN, lambda n: "SELECT 1" + "::INT" * n + " AS a"),
    "nots": (CHAIN, lambda n: "SELECT " + "NOT " * n + "true AS a"),
    "unions": (CHAIN, lambda n: "SELECT 1 AS a" + " UNION ALL SELECT 1" * n),
    "joins": (CHAIN, lambda n: "SELECT 1 AS a FROM s.t" + "".join(f" JOIN s.t t{i} ON true" for i in range(n))),
    "commas": (CHAIN, lambda n: "SELECT 1 AS a FROM s.t" + "".join(f", s.t t{i}" for i in range(n))),
    "ctes": (CHAIN, lambda n: "WITH c0 AS (SELECT 1 AS a)"
             + "".join(f", c{i + 1} AS (SELECT a FROM c{i})" for i in range(n)) + f" SELECT a FROM c{n}"),
}


def write_model(project, name, query):
    project.write(f"models/{name}.sql", f"DEFINE MART {name} AS ({query})")


@pytest.mark.parametrize("sizes", [{BRACKETS: 101, CHAIN: 901}, {BRACKETS: 20_000, CHAIN: 20_000}])
def test_queries_past_a_limit_are_refused(project, sizes):
    for name, (limit, shape) in SHAPES.items():
        write_model(project, name, shape(sizes[limit]))
    errors = [line for line in project.command("run").expect(2).stderr.splitlines() if ": error: " in line]
    assert {line.split(":")[0]: BRACKETS if BRACKETS in line else CHAIN if CHAIN in line else line for line in errors} \
        == {f"models/{name}.sql": limit for name, (limit, _) in SHAPES.items()}


def test_queries_within_the_limits_are_parsed(duckdb_project):
    for name, (limit, shape) in SHAPES.items():
        write_model(duckdb_project, name, shape(100 if limit == BRACKETS else 895))
    wide = ", ".join(f"1 + {i} IS DISTINCT FROM 2 AS c{i}" for i in range(1000))
    write_model(duckdb_project, "flat", f"SELECT {wide} WHERE 1 IN ({'-1, ' * 5000}1){' OR 1 = 2' * 1000}")
    duckdb_project.run("brackets")


def test_a_mapping_expression_has_the_same_limits(duckdb_project):
    play(duckdb_project, f"""
        entity  item v STRING, w STRING
        map     item stage.items FULL
                attributes: [{{id: v, from: "{'(' * 101}v{')' * 101}"}}, {{id: w, from: "w{' || w' * 901}"}}]
        fails   2 run
        says    {BRACKETS}
                {CHAIN}
    """)
