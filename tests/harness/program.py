"""Runs the program under test: $TIDEMARK, else build/tidemark."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TIDEMARK", REPOSITORY / "build" / "tidemark")).resolve()
# Far from UTC and not a whole hour, so that any result that depends on a default zone fails its test.
ODD_TIME_ZONE = "Pacific/Chatham"
TRINO_WORKERS = os.environ.get("TRINO_TEST_WORKERS", "0")
# Three JVMs may have to share two cores.
PATIENCE_SECONDS = 120 if TRINO_WORKERS == "0" else 900


def environment(added: Mapping[str, str]) -> dict[str, str]:
    # libpq would let the developer's own PG variables steer the tests to another server.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    return {**inherited, "TZ": ODD_TIME_ZONE, **added}


@dataclass(frozen=True)
class Result:
    """A command that has ended. Its str() is the whole transcript, for the message of an assertion."""

    arguments: tuple[str, ...]
    status: int
    stdout: str
    stderr: str
    program: str = "tidemark"

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def json(self) -> Any:
        try:
            return json.loads(self.stdout)
        except json.JSONDecodeError as error:
            raise AssertionError(f"the standard output is not JSON: {error}\n{self}") from None

    @property
    def rows_written(self) -> int:
        """The sum over the nodes of a JSON run report."""
        return sum(node["rows_written"] for node in self.json["nodes"])

    def node(self, name: str) -> Any:
        """One node of a JSON run report."""
        matches = [node for node in self.json["nodes"] if node["name"].lower() == name.lower()]
        assert len(matches) == 1, f"{len(matches)} nodes are named {name}\n{self}"
        return matches[0]

    def expect(self, status: int) -> "Result":
        assert self.status == status, f"expected exit status {status}\n{self}"
        return self

    def __str__(self) -> str:
        return f"$ {self.program} {shlex.join(self.arguments)}\n{self.output}[exit status {self.status}]"


class Running:
    """A command that goes on while the test does something else."""

    def __init__(self, *arguments: object, cwd: Path, env: Mapping[str, str] | None = None) -> None:
        self._arguments = tuple(str(argument) for argument in arguments)
        self.process = subprocess.Popen(
            [str(PROGRAM), *self._arguments], cwd=cwd, env=environment(env or {}),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, stdin: str = "") -> Result:
        try:
            stdout, stderr = self.process.communicate(stdin.encode(), timeout=PATIENCE_SECONDS)
        finally:
            self.kill()
        # Decoded here, because subprocess's text mode would hide carriage returns.
        return Result(self._arguments, self.process.returncode, stdout.decode(), stderr.decode())

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def tidemark(*arguments: object, cwd: Path, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
    """Runs one command to its end, whatever its exit status."""
    return Running(*arguments, cwd=cwd, env=env).finish(stdin)
