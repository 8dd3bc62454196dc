"""The model of one node, which follows loads that may or may not have happened."""

import pickle
from collections import Counter

from random_sources import as_text

WIDTH = 7


def text_rows(rows):
    return Counter(tuple(map(as_text, row)) + (None,) * (WIDTH - len(row)) for row in rows)


class Node:
    """`load(state, run_time)` gives the next state, and may spoil the old. `show(state)` gives the visible rows.

    `queries` maps each of the node's tables or views to the columns that those rows hold. A load that was cut short may
    have changed only what no view shows, so the node keeps every state that agrees with what has been seen.
    """

    def __init__(self, name, queries, state, load, show=Counter.elements):
        self.name, self.queries, self._load, self._show = name, queries, load, show
        self._states = [state]
        self.rows = Counter()

    def selects(self, existing):
        for table, columns in self.queries.items():
            if table in existing:
                texts = [f"CAST({column} AS text)" for column in columns + ["NULL"] * (WIDTH - len(columns))]
                yield f"SELECT '{self.name}', {', '.join(texts)} FROM {table}"

    def observe(self, found, run_time, is_loaded):
        """`found` must be the new rows or, unless the node `is_loaded` for certain, the old ones."""
        new = [self._load(pickle.loads(pickle.dumps(state)), run_time) for state in self._states]
        allowed = new if is_loaded else new + self._states
        self._states = [state for state in allowed if text_rows(self._show(state)) == found]
        if not self._states:
            wanted = text_rows(self._show(new[0]))
            raise AssertionError(
                f"{self.name} {'differs from the model' if is_loaded else 'is neither old nor new'}\n"
                f"  lacks {sorted((wanted - found).elements(), key=str)[:8]}\n"
                f"  should not have {sorted((found - wanted).elements(), key=str)[:8]}")
        self.rows = found
