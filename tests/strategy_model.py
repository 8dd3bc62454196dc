"""A table that changes at random, and what each strategy without history must make of it, as plain loops.

A rule takes a target's rows and the query's rows, both Counters of tuples, and gives the target's next rows. A row's
key, partition or cursor is at a fixed position, which each rule names.
"""
from collections import Counter, namedtuple
from datetime import timedelta

from random_sources import START, literal

Fact = namedtuple("Fact", "id v happened seq")
Copied = namedtuple("Copied", "id v copied")


class Facts:
    """stage.facts is changed in place. stage.log has all its versions, and stage.copies some copies of it."""

    CREATE_SQL = """
        CREATE TABLE stage.facts (id integer, v text, happened timestamp, seq bigint);
        CREATE TABLE stage.log (id integer, v text, happened timestamp, seq bigint);
        CREATE TABLE stage.copies (id integer, v text, copied timestamp);"""

    def __init__(self, random):
        self.random = random
        self.current, self.log, self.copies = {}, [], []
        self.seq = 1000
        self.late_seqs = random.sample(range(1000), 100)
        self.copy_days = random.sample(range(100), 100)

    def advance(self, run):
        for key in self.random.sample(range(20), 10):
            if key in self.current and self.random.random() < 0.4:
                del self.current[key]
            else:
                # Cursors tie between keys, also across runs, but never within a key.
                tie = self.random.random() < 0.5 and all((row.id, row.seq) != (key, self.seq) for row in self.log)
                self.seq += not tie
                self.land(key, self.seq, run)
        late = self.late_seqs.pop()
        self.land(100 + late, late, run)

        copied = START + timedelta(days=self.copy_days.pop())
        if self.random.random() < 0.4:
            self.copies = []
        self.copies += [Copied(row.id, row.v, copied) for row in self.current.values()]

    def land(self, key, seq, run):
        happened = START + timedelta(hours=12 * self.random.randint(0, 6 + 2 * run), days=27)
        self.current[key] = Fact(key, self.random.choice(["x", "y", "", "void", None]),
                                 None if self.random.random() < 0.15 else happened, seq)
        self.log.append(self.current[key])

    def fill_sql(self):
        def fill(table, rows):
            values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
            return f"DELETE FROM stage.{table}; INSERT INTO stage.{table} VALUES {values};"
        return fill("facts", self.current.values()) + fill("log", self.log) + fill("copies", self.copies)


def equal_the_query(_target, query):
    return query


def append_by_key(target, query):
    stored = {row[0] for row in target}
    return target + Counter(row for row in query if row[0] not in stored)


def append_whole_rows(target, query):
    return target | query


def merge(target, query):
    return Counter({row[0]: row for row in [*target, *query]}.values())


def merge_unless_void(target, query):
    return Counter(row for row in merge(target, query) if row[1] != "void")


def merge_greatest(target, query):
    """The last column is the tie-breaker."""
    return merge([], sorted([*target, *query], key=lambda row: row[-1]))


def newest_copy(target, query):
    newest = max(row.copied for row in [*target, *query])
    return Counter(row for row in {*target, *query} if row.copied == newest)


class DaysWithLookback:
    def __init__(self, days):
        self.lookback, self.frozen_before = timedelta(days=days), START.date()

    def __call__(self, target, query):
        for row in target:
            self.frozen_before = max(self.frozen_before, row.happened.date() - self.lookback)
        return Counter([row for row in target.elements() if row.happened.date() < self.frozen_before]
                       + [row for row in query.elements() if row.happened.date() >= self.frozen_before])
