"""The rules of history (docs/entities.md) as plain loops, to compare the warehouse with.

A timeline is a list of (time, value) in time order. A value is a tuple of attribute values, a frozenset of a
relationship's targets, or DELETED.
"""
from collections import namedtuple
from datetime import datetime, timedelta

BEGINNING = datetime(1900, 1, 1)
DELETED = "deleted"

# `time` is a copy's time under snapshot_by. `rank` is the tie-breaker.
Row = namedtuple("Row", "key time value rank")


def changes(timeline):
    """Equal neighbours are one version, dated at the earliest."""
    return [entry for i, entry in enumerate(timeline) if i == 0 or entry[1] != timeline[i - 1][1]]


def settle(rows):
    """Gives {key: {time: (rank, value)}}. The greatest rank wins, and targets of equal rank are one set."""
    settled = {}
    for key, time, value, rank in sorted(rows, key=lambda row: row.rank):
        times, time = settled.setdefault(key, {}), time or BEGINNING
        if isinstance(value, frozenset) and time in times and times[time][0] == rank:
            value |= times[time][1]
        times[time] = (rank, value)
    return settled


class Track:
    """`strategy` may also be SNAPSHOTS. A track that is not `dated` takes the run time."""

    def __init__(self, strategy, dated, keep_missing):
        self.strategy, self.dated = strategy, dated
        self.deletes_missing = strategy not in ("INCREMENTAL", "TRANSACTIONAL") and not keep_missing
        self.timelines = {}
        self.placed = {}
        self.copies = {}

    def load(self, rows, now):
        if self.strategy == "SNAPSHOTS":
            return self.load_copies(rows)
        source = settle(rows if self.dated else [row._replace(time=now) for row in rows])
        for key, times in source.items():
            if self.strategy == "TRANSACTIONAL" and not self.dated and key in self.timelines:
                continue
            if self.strategy == "FULL" or not self.dated:
                self.compare_newest(key, times, now)
            elif self.strategy == "FULL_LOG":
                self.replace_from_oldest(key, times)
            else:
                self.place(key, times)
        self.delete_missing(source, now)

    def compare_newest(self, key, times, now):
        values = [times[time][1] for time in sorted(times)]
        value = frozenset().union(*values) if isinstance(values[-1], frozenset) else values[-1]
        self.add(key, value, max(times), now)

    def add(self, key, value, time, now):
        timeline = self.timelines.setdefault(key, [])
        if timeline and timeline[-1][1] == value:
            return
        if timeline and time <= timeline[-1][0]:
            time = max(now, timeline[-1][0] + timedelta(microseconds=1))
        timeline.append((time, value))

    def replace_from_oldest(self, key, times):
        older = [entry for entry in self.timelines.get(key, []) if entry[0] < min(times)]
        self.timelines[key] = changes(older + [(time, times[time][1]) for time in sorted(times)])

    def place(self, key, times):
        placed = self.placed.setdefault(key, {})
        for time, (rank, value) in times.items():
            if time not in placed or (self.strategy == "INCREMENTAL" and rank >= placed[time][0]):
                placed[time] = (rank, value)
        self.timelines[key] = changes([(time, placed[time][1]) for time in sorted(placed)])

    def delete_missing(self, present, now):
        for key in self.timelines:
            if self.deletes_missing and key not in present:
                self.add(key, DELETED, now, now)

    def load_copies(self, rows):
        for time in {row.time for row in rows}:
            self.copies[time] = settle([row for row in rows if row.time == time])
        self.timelines = {}
        for time, copy in sorted(self.copies.items()):
            for key, times in copy.items():
                self.compare_newest(key, times, time)
            self.delete_missing(copy, time)


def merged_timeline(tracks, attributes, key):
    """One key's (time, (held, values)) over `tracks`, a list of (Track, the attributes that it gives)."""
    entries = [dict(track.timelines.get(key, [])) for track, _ in tracks]
    holders, offers, timeline = set(), {name: {} for name in attributes}, []
    for time in sorted(set().union(*entries)):
        for position, (_, names) in enumerate(tracks):
            if time not in entries[position]:
                continue
            entry = entries[position][time]
            holders = holders - {position} if entry == DELETED else holders | {position}
            for index, name in enumerate(names):
                if entry == DELETED or entry[index] is None:
                    offers[name].pop(position, None)
                elif position not in offers[name] or offers[name][position][2] != entry[index]:
                    offers[name][position] = (time, -position, entry[index])
        values = tuple(max(offers[name].values())[2] if offers[name] else None for name in attributes)
        timeline.append((time, (bool(holders), values)))
    return changes(timeline)


def entity_views(tracks, attributes):
    """Yields (view, key, from, to, values) for the rows of view_E, view_E_hist and view_E_scd2."""
    for key in set().union(*(track.timelines for track, _ in tracks)):
        timeline = merged_timeline(tracks, attributes, key)
        for time, values in changes([(time, values) for time, (_, values) in timeline]):
            yield "hist", key, time, None, values
        ends = [time for time, _ in timeline[1:]] + [None]
        for (time, (held, values)), end in zip(timeline, ends):
            if held:
                yield "scd2", key, time, end, values
            if held and end is None:
                yield "current", key, None, None, values


def relationship_views(track):
    """Yields (view, key, from, target, row_st) for the rows of view_R and v_R."""
    for key, timeline in track.timelines.items():
        sets = changes([(time, frozenset() if value == DELETED else value) for time, value in timeline])
        former = frozenset()
        for time, targets in sets:
            for target in targets or former:
                yield "every set", key, time, target, "Y" if targets else "N"
            former = targets
        for target in former:
            yield "current set", key, sets[-1][0], target, None
