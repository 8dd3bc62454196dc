"""Carries out a script's steps on a project. Each `do_` method is one directive."""

import difflib
import re
import shlex
import textwrap
from collections.abc import Iterable

import yaml

from harness import built, shorthand
from harness.program import Result
from harness.project import Project, Row
from harness.script import Step, parse_steps
from harness.sources import Source


class ScriptFailure(AssertionError):
    """Its message starts with the file and line of the step that failed."""


def with_days(text: str) -> str:
    """Spells out `@3` as midnight on 3 January 2024."""
    return re.sub(r"(?<!\w)@(\d\d?)\b", lambda day: f"2024-01-{int(day[1]):02} 00:00:00", text)


def row_text(row: Row) -> str:
    return " | ".join("NULL" if value is None else value or "''" for value in row)


def play(project: Project, script: str, source: Source | None = None) -> None:
    """Plays directives that are written inside a Python test."""
    Player(project, source).play(parse_steps(textwrap.dedent(script), "<script>"))


class Player:
    def __init__(self, project: Project, source: Source | None = None) -> None:
        self._project = project
        self._source = source
        self._result: Result | None = None
        self._remembered: list[str] = []

    def play(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if self._project.engine not in step.engines:
                continue
            try:
                directive = getattr(self, f"do_{step.directive}", None)
                assert directive, "there is no such directive"
                directive(step.argument, step.body)
            except Exception as error:
                raise ScriptFailure(f"{step.place}: {step.directive} {step.argument}\n{error}") from error

    # The project's files.

    def do_file(self, path: str, body: str) -> None:
        self._project.write(path, with_days(body) + "\n")

    def do_edit(self, path: str, body: str) -> None:
        old, new = ("\n".join(line[2:] for line in body.splitlines() if line[:1] == sign) for sign in "-+")
        self._project.edit(path, old, new)

    def do_remove(self, path: str, _: str) -> None:
        (self._project.folder / path).unlink()

    def do_connection(self, argument: str, body: str) -> None:
        self._project.configure(**yaml.safe_load(argument or body))

    def do_alone(self, *_: str) -> None:
        self._project.wait_until_alone()

    def do_env(self, argument: str, _: str) -> None:
        name, value = argument.split("=", 1)
        self._project.env[name] = value

    def do_entity(self, argument: str, body: str) -> None:
        entity, _, attributes = argument.partition(" ")
        shorthand.declare_entity(self._project, entity, f"{attributes} {body}")

    def do_relate(self, argument: str, _: str) -> None:
        shorthand.declare_relationship(self._project, *argument.split())

    def do_map(self, argument: str, body: str) -> None:
        entity, table, strategy, *inline = argument.split(maxsplit=3)
        shorthand.map_table(self._project, entity, table, strategy, _settings(*inline, body))

    def do_model(self, argument: str, query: str) -> None:
        query = self._project.spelled(with_days(query))
        self.do_file(f"models/{argument.split()[0]}.sql", f"DEFINE MART {argument}\nAS (\n{query}\n)")

    def do_table(self, argument: str, body: str) -> None:
        name, _, inline = argument.partition(" ")
        shorthand.define_table(self._project, name, _settings(inline, body))

    # The source database.

    def do_sources(self, _argument: str, _body: str) -> None:
        assert self._source, "the case was started without its source"

    def do_app(self, argument: str, body: str) -> None:
        self._source.execute(with_days(f"{argument}\n{body}"))

    def do_app_connection(self, argument: str, body: str) -> None:
        self._source.configure(**_settings(argument, body))

    # Commands.

    def do_sql(self, argument: str, body: str) -> None:
        self._project.sql(with_days(self._with_tracks(f"{argument}\n{body}")))

    def do_tidemark(self, arguments: str, _: str) -> None:
        self._command(arguments, status=0)

    def do_run(self, arguments: str, _: str) -> None:
        self._command(f"run --format json {arguments}", status=0)

    def do_rerun(self, arguments: str, body: str) -> None:
        self.do_run(arguments, body)
        outcomes = {(node["status"], node["rows_written"]) for node in self._last.json["nodes"]}
        assert outcomes == {("unchanged", 0)}, f"expected every node to be unchanged\n{self._last}"

    def do_refused(self, arguments: str, _: str) -> None:
        self._command(f"run --format json {arguments}", status=1)
        failed = [node for node in self._last.json["nodes"] if node["status"] == "failed"]
        assert failed and self._last.json["status"] == "failed", f"expected a failed node\n{self._last}"
        assert all(node["rows_written"] == 0 for node in failed), f"a failed node wrote rows\n{self._last}"

    def do_preview(self, arguments: str, _: str) -> None:
        fields = ("status", "rows_inserted", "rows_updated", "rows_deleted")
        seen = []
        for command in (["plan", "--rows"], ["run"]):
            self._result = self._project.command(*command, "--format", "json", *shlex.split(arguments))
            nodes = {node["name"]: [node[field] for field in fields] for node in self._last.json["nodes"]}
            seen.append((self._last.status, nodes))
        assert seen[0] == seen[1], f"the plan had {seen[0]}\n{self._last}"

    def do_fails(self, argument: str, _: str) -> None:
        status, _, arguments = argument.partition(" ")
        self._command(arguments, status=int(status))

    # Built scripts.

    def do_build(self, _argument: str, _body: str) -> None:
        self._result = built.build_and_set_up(self._project)

    def do_cron(self, outcome: str, _: str) -> None:
        self._result = built.run_recurring(self._project)
        assert (self._last.status != 0) == (outcome == "fails"), str(self._last)

    # What the last command said.

    def do_says(self, argument: str, body: str) -> None:
        for fragment in _fragments(argument, body):
            assert fragment.lower() in self._last.output.lower(), f"{fragment!r} is missing\n{self._last}"

    def do_omits(self, argument: str, body: str) -> None:
        for fragment in _fragments(argument, body):
            assert fragment.lower() not in self._last.output.lower(), f"{fragment!r} is there\n{self._last}"

    def do_node(self, argument: str, _: str) -> None:
        name, status, *rows = argument.split()
        node = self._last.node(name)
        assert node["status"] == status, f"the node is {node['status']}\n{self._last}"
        if rows:
            assert node["rows_written"] == int(rows[0]), f"the node wrote {node['rows_written']} rows\n{self._last}"

    # What the warehouse holds.

    def do_expect(self, argument: str, body: str) -> None:
        more_query, _, rows = body.rpartition("----")
        query = with_days(f"{argument}\n{more_query}")
        expected = [re.sub(r" +\| +", " | ", line) for line in _fragments("", rows)]
        actual = [row_text(row) for row in self._project.sql(query)]
        if "ORDER BY" not in query.upper():
            expected, actual = sorted(expected), sorted(actual)
        self._compare(expected, actual)

    def do_columns(self, argument: str, body: str) -> None:
        table, *expected = re.split(r"[\s,]+", f"{argument} {body}".strip())
        rows = self._project.sql(f"""
            SELECT column_name FROM information_schema.columns
            WHERE table_schema || '.' || table_name = '{table}' ORDER BY ordinal_position""")
        self._compare(expected, [row_text(row) for row in rows])

    def do_remember(self, _argument: str, _body: str) -> None:
        self._remembered = self._everything()

    def do_untouched(self, _argument: str, _body: str) -> None:
        self._compare(self._remembered, self._everything())

    def do_found(self, text: str, body: str) -> None:
        tables = {line.split(":")[0] for line in self._everything() if text in line}
        self._compare(sorted(body.split()), sorted(tables))

    def _tables(self) -> list[Row]:
        return self._project.sql("""
            SELECT table_schema, table_name FROM information_schema.tables
            WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('pg_catalog', 'information_schema')""")

    def _with_tracks(self, statements: str) -> str:
        """Spells out `TRACK(call)` as the table of that entity's first track."""
        if "TRACK(" not in statements:
            return statements
        tracks = {name.rsplit("_", 2)[0]: f"{schema}.{name}" for schema, name in self._tables()
                  if name.endswith("_track1")}
        return re.sub(r"TRACK\((\w+)\)", lambda entity: tracks[entity[1]], statements)

    def _everything(self) -> list[str]:
        """A line for each table of the warehouse, and one for each of its rows."""
        tables = self._tables()
        names = [f"{schema}.{name}" for schema, name in tables]
        if self._project.engine == "trino":
            return sorted(names + [f"{name}: {row}" for name in names for row in self._project.sql(f"TABLE {name}")])
        query = " UNION ALL ".join(
            f"""SELECT '{schema}.{name}: ' || CAST(_row AS VARCHAR) FROM "{schema}"."{name}" AS _row"""
            for schema, name in tables)
        return sorted(names + [row[0] for row in self._project.sql(query)])

    @property
    def _last(self) -> Result:
        assert self._result is not None, "no command has run yet"
        return self._result

    def _command(self, arguments: str, status: int) -> None:
        self._result = self._project.command(*map(with_days, shlex.split(arguments))).expect(status)

    def _compare(self, expected: list[str], actual: list[str]) -> None:
        difference = "\n".join(line for line in difflib.ndiff(expected, actual) if not line.startswith("?"))
        assert actual == expected, f"(- expected, + found)\n{difference}\nafter: {self._result}"


def _settings(*texts: str) -> dict[str, object]:
    return {name: value for text in texts for name, value in (yaml.safe_load(with_days(text)) or {}).items()}


def _fragments(argument: str, body: str) -> list[str]:
    return [with_days(line.strip()) for line in (argument, *body.splitlines()) if line.strip()]
