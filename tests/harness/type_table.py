"""Loads one column for each of a source's types, and compares the types and values that arrive."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.project import Project
from harness.sources import Source


@dataclass(frozen=True)
class TypeCase:
    """`values` maps a literal of the source to the warehouse's text for it. `on_postgres` is the type there."""

    declared: str
    arrives_as: str
    values: dict[str, str | None]
    on_postgres: str | None = None

    def type_on(self, engine: str) -> str:
        return self.on_postgres if engine == "postgres" and self.on_postgres else self.arrives_as

    def row(self, number: int) -> tuple[str, str | None]:
        pairs = list(self.values.items())
        return pairs[number] if number < len(pairs) else ("NULL", None)


def quoted(*texts: str) -> dict[str, str | None]:
    """Values that both the source and the warehouse read from the same string."""
    return {f"'{text}'": text for text in texts}


def numbers(*values: object) -> dict[str, str | None]:
    return {str(value): str(value) for value in values}


def define(project: Project, table: str, settings: str = "") -> None:
    project.write(f"models/{table}.sql",
                  f"DEFINE TABLE {table} {{source: {{connection: app, table: {table}}}, {settings}}}")


def assert_types_arrive(project: Project, source: Source, cases: Sequence[TypeCase], first: str = "") -> None:
    """`first` runs in the source before the table is made. A last row is all NULL."""
    rows = range(max(len(case.values) for case in cases) + 1)
    columns = ", ".join(f"c{at} {case.declared}" for at, case in enumerate(cases))
    values = ", ".join(f"({row}, {', '.join(case.row(row)[0] for case in cases)})" for row in rows)
    source.execute(f"{first} CREATE TABLE typed (id INT PRIMARY KEY, {columns}); INSERT INTO typed VALUES {values}")
    define(project, "typed")
    project.run()

    def described(value: str) -> str:
        return f"CAST(pg_typeof({value}) AS text) || ' ' || coalesce(CAST({value} AS text), '(null)')"

    def comparison(at: int, case: TypeCase, row: int) -> str:
        text = case.row(row)[1]
        literal = "NULL" if text is None else "'" + text.replace("'", "''") + "'"
        expected = f"CAST({literal} AS {case.type_on(project.engine)})"
        return f"SELECT {at}, {described(f'c{at}')}, {described(expected)} FROM stage.typed WHERE id = {row}"

    checks = [comparison(at, case, row) for at, case in enumerate(cases)
              for row in [*range(len(case.values)), rows[-1]]]
    found = project.sql(" UNION ALL ".join(checks))
    assert len(found) == len(checks)
    assert [(cases[int(at)].declared, got, wanted) for at, got, wanted in found if got != wanted] == []
    assert project.run().rows_written == 0


def assert_digests_agree(project: Project, source: Source, table: str) -> None:
    """Were they to differ, results would stay right, and only the trace shows that rows are read again."""
    project.env["TIDEMARK_TRACE"] = "1"
    define(project, table)
    project.run()
    unchanged = project.run().stderr
    assert "digests" in unchanged and "reread" not in unchanged
    source.execute(f"DELETE FROM {table} WHERE updated_at < '2000-01-01'")
    deleted = project.run()
    assert "reread" in deleted.stderr and deleted.rows_written == 1
