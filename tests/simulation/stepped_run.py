"""Holds an unmodified `tidemark run` still between two statements.

TIDEMARK_TRACE writes each statement to standard error when it has ended. Here that is a pipe with room for a single
packet, so the program can go only one write further than has been read.
"""

import fcntl
import os
import re
import select
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from harness.program import PATIENCE_SECONDS, PROGRAM, Result, environment

PACKET_BYTES = os.sysconf("SC_PAGE_SIZE")
STATEMENT = re.compile(rb"-- \w+ in [\d.]+ ms\n")


class SteppedRun:
    """Runs for the length of a `with` block. A step is one packet: a statement, part of a long one, or a message."""

    def __init__(self, project, *arguments):
        self._arguments = ("run", "--format", "json", *map(str, arguments))
        self._packets = []
        self._stdout = tempfile.TemporaryFile()
        self._pipe, writing_end = os.pipe2(os.O_DIRECT | os.O_CLOEXEC)
        fcntl.fcntl(writing_end, fcntl.F_SETPIPE_SZ, PACKET_BYTES)
        os.write(writing_end, b"\n")  # So that even the first write has to wait.
        # Python ignores SIGXFSZ. With that inherited, a write past a file size limit fails as on a full disk.
        self.process = subprocess.Popen(
            [PROGRAM, *self._arguments], cwd=project.folder, env=environment({**project.env, "TIDEMARK_TRACE": "1"}),
            stdin=subprocess.DEVNULL, stdout=self._stdout, stderr=writing_end, restore_signals=False)
        os.close(writing_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._stdout.close()
        os.close(self._pipe)

    def hold_at(self, step):
        """Lets the run go on until it waits to write packet number `step`. False if it ends first."""
        while len(self._packets) < step:
            if not self._read():
                return False
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_waiting_to_write():
            if self.process.poll() is not None:
                return False
            assert time.monotonic() < deadline, "the run neither ended nor wrote anything"
            time.sleep(0.001)
        return True

    def finish(self):
        while self._read():
            pass
        status = self.process.wait(PATIENCE_SECONDS)
        self._stdout.seek(0)
        last_words = b"".join(self._packets[-6:]).decode(errors="replace")
        return Result(self._arguments, status, self._stdout.read().decode(), last_words)

    def statement_steps(self):
        """Of a finished run, the steps at which a statement had just ended."""
        return [step for step, packet in enumerate(self._packets[1:]) if STATEMENT.match(packet)]

    def _read(self):
        assert select.select([self._pipe], [], [], PATIENCE_SECONDS)[0], "the run hangs"
        packet = os.read(self._pipe, PACKET_BYTES)
        if packet:
            self._packets.append(packet)
        return bool(packet)

    def _is_waiting_to_write(self):
        with suppress(FileNotFoundError, ProcessLookupError):  # A thread has just ended.
            threads = Path(f"/proc/{self.process.pid}/task").iterdir()
            return any("pipe_w" in (thread / "wchan").read_text() for thread in threads)
        return False
