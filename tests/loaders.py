"""The two ways to load a project, behind one interface, so that a random comparison can take either."""
import os
from datetime import datetime, timedelta

from harness.built import build_and_set_up, run_recurring
from random_sources import run_time

SEEDS = range(int(os.environ.get("HISTORY_SEEDS", 2)))
RUNS = 5


class ThroughRun:
    def __init__(self, project):
        self.project = project

    def run_time(self, run):
        return run_time(run)

    def load(self, run, full_refresh=False):
        self.project.run("--as-of", run_time(run), *(["--full-refresh"] if full_refresh else []))

    def load_again(self, run):
        again = self.project.run("--as-of", run_time(run) + timedelta(hours=1))
        assert again.rows_written == 0, again

    def rows(self, query):
        return self.project.sql(query)


class ThroughScripts:
    """Scripts take the clock as their run time, which a model cannot know beforehand.

    So the model gets a stand-in that is also later than all the data, and `rows` shows each time that fell within a
    load as that load's stand-in.
    """

    def __init__(self, project):
        self.project = project
        self.spans = {}
        build_and_set_up(project)

    def run_time(self, run):
        return datetime(2999, 1, 1) + timedelta(days=run)

    def load(self, run, full_refresh=False):
        """A script has no full refresh."""
        start = datetime.utcnow()
        run_recurring(self.project).expect(0)
        self.spans[run] = (str(start), str(datetime.utcnow()))

    def load_again(self, _run):
        """It gets no stand-in, so the next comparison fails if it dates anything."""
        run_recurring(self.project).expect(0)

    def rows(self, query):
        return [tuple(map(self.stand_in, row)) for row in self.project.sql(query)]

    def stand_in(self, text):
        for run, (start, end) in self.spans.items():
            if text and start <= text <= end:
                return str(self.run_time(run))
        return text


LOADERS = {"run": ThroughRun, "scripts": ThroughScripts}
