"""Runs a program, and measures it from outside."""
import os
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
# No program that is started here reports on its use, or looks for a newer version of itself.
OFFLINE = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "false",
           "RUNTIME__DLTHUB_TELEMETRY": "false", "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true"}


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    folder: Path
    stdin: str = ""

    def run(self) -> str:
        """Gives the standard output."""
        done = subprocess.run(self.arguments, cwd=self.folder, input=self.stdin, capture_output=True, text=True,
                              env={**os.environ, **OFFLINE})
        if done.returncode != 0:
            raise CommandFailed(f"exit status {done.returncode}: {(done.stdout + done.stderr).strip()}")
        return done.stdout

    def writing_to(self, file: Path) -> "Command":
        return Command(["sh", "-c", f"exec {shlex.join(self.arguments)} >{shlex.quote(str(file))}"],
                       self.folder, self.stdin)


def in_turn(commands: list[Command], folder: Path) -> Command:
    """One command that runs them all, and stops at the first that fails."""
    lines = [f"cd {shlex.quote(str(each.folder))}; printf %s {shlex.quote(each.stdin)} | {shlex.join(each.arguments)}"
             for each in commands]
    return Command(["sh", "-ec", "\n".join(lines)], folder)


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_mb: float
    output: str


def measure(command: Command) -> Sample:
    # A child of this process would inherit its peak memory. A child of GNU time starts from almost nothing.
    with tempfile.NamedTemporaryFile("r") as peak_kb:
        timed = Command(["time", "--format=%M", f"--output={peak_kb.name}", *command.arguments],
                        command.folder, command.stdin)
        start = time.perf_counter()
        output = timed.run()
        seconds = time.perf_counter() - start
        return Sample(seconds, int(peak_kb.read()) / 1024, output)
