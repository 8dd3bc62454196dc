"""A PostgreSQL server of the simulation's own, which it may crash or deny disk space."""

import signal
import subprocess
import time
from contextlib import closing, suppress

import psycopg2

from harness.postgres import PostgresServer, _server_account
from harness.program import ODD_TIME_ZONE, PATIENCE_SECONDS


class FragileServer(PostgresServer):
    def __init__(self):
        # Only processes crash here, never the machine, so a commit needs to be written but not synced.
        super().__init__({"fsync": "off", "autovacuum": "off", "jit": "off", "timezone": ODD_TIME_ZONE})

    def crash_and_restart(self):
        self._process.send_signal(signal.SIGQUIT)  # "Immediate shutdown": the next start recovers from the log.
        self._process.wait()
        with open(self._folder / "server.log", "ab") as log:
            self._process = subprocess.Popen(
                self._process.args, stdout=log, stderr=log, cwd=self._folder, **_server_account())
        self._wait_until_ready()

    def fill_disk(self, database):
        """The sessions that are now in `database` can write to no file from here on."""
        for pid in self._sessions(database):
            subprocess.run(["prlimit", f"--pid={pid}", "--fsize=0"], check=True, **_server_account())

    def wait_until_left(self, database):
        """A client's last statement may outlive it, and the server may be recovering."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(psycopg2.OperationalError):
                if not self._sessions(database):
                    return
            time.sleep(0.01)
        raise AssertionError(f"a session stayed in {database} after its run had ended")

    def _sessions(self, database):
        with closing(self.connect()) as session:
            cursor = session.cursor()
            cursor.execute("SELECT pid FROM pg_stat_activity WHERE datname = %s", [database])
            return [pid for pid, in cursor]
