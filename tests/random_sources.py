"""Random mapped tables, whose rows land, change and vanish from run to run, each with its tracks in the model."""
from datetime import datetime, timedelta

from history_model import DELETED, Row, Track

START = datetime(2024, 1, 1)
DAYS_BETWEEN_RUNS = 4
KEYS = [f"k{number}" for number in range(14)]
# Few values, so that equal neighbours are common.
VALUES = {"a": ["x", "y", "", None], "b": [0, 1, None], "c": ["p", "q", None]}
TARGETS = ["t1", "t2", "t3", None]
STRATEGIES = ["FULL", "FULL_LOG", "INCREMENTAL", "TRANSACTIONAL", "SNAPSHOTS"]
COLUMNS = {"id": "text", "happened": "timestamp", "seq": "bigint", "landed": "timestamp", "priority": "integer",
           "gone": "boolean", "shown": "boolean", "a": "text", "b": "integer", "c": "text", "target": "text"}


def run_time(run):
    return START + timedelta(days=DAYS_BETWEEN_RUNS * (run + 1))


def as_text(value):
    return None if value is None else str(value)


def literal(value):
    return "NULL" if value is None else f"'{value}'"


class Source:
    """A table in `stage`. It feeds `attributes`, or with none a relationship."""

    def __init__(self, random, name, strategy, attributes):
        self.random, self.name, self.strategy, self.attributes = random, name, strategy, attributes
        self.watermarked = strategy in ("INCREMENTAL", "TRANSACTIONAL")
        self.cursor = random.choice(["seq", "landed"]) if self.watermarked else None
        self.time = "happened" if strategy == "SNAPSHOTS" or self.chance(0.8) else None
        self.dated_by = self.time or ("landed" if self.cursor == "landed" else None)
        self.tie_breaker = bool(attributes) and (self.dated_by or not self.watermarked) and self.chance(0.5)
        self.delete_when = bool(attributes) and self.chance(0.4)
        self.where = self.chance(0.25)
        self.keep_missing = not self.watermarked and self.chance(0.3)
        self.overrides = {}
        if self.watermarked and self.time and len(attributes) > 1 and self.chance(0.3):
            self.overrides[attributes[-1]] = random.choice(["FULL", "FULL_LOG"])
        self.tracks = self.make_tracks()
        self.rows, self.used = [], set()

    def chance(self, probability):
        return self.random.random() < probability

    def make_tracks(self):
        names = {self.strategy: [name for name in self.attributes if name not in self.overrides]}
        names.update({strategy: [name] for name, strategy in self.overrides.items()})
        return [(Track(strategy, bool(self.dated_by), self.keep_missing), names[strategy]) for strategy in names]

    def mapping(self):
        snapshots = self.strategy == "SNAPSHOTS"
        attributes = [{"id": name, "transformation_expression": name} for name in self.attributes]
        for attribute in attributes:
            if attribute["id"] in self.overrides:
                attribute["ingestion_strategy"] = self.overrides[attribute["id"]]
        fields = {
            "table": f"stage.{self.name}",
            "primary_keys": ["id"],
            "ingestion_strategy": not snapshots and self.strategy,
            "snapshot_by" if snapshots else "entity_effective_timestamp_expression": self.time,
            "batch_expression": self.cursor,
            "tie_breaker": self.tie_breaker and "priority",
            "delete_when": self.delete_when and "gone",
            "where": self.where and "shown",
            "on_missing": self.keep_missing and "keep",
            "attributes": attributes,
        }
        return {field: value for field, value in fields.items() if value}

    def create_sql(self):
        return f"CREATE TABLE stage.{self.name} ({', '.join(f'{name} {kind}' for name, kind in COLUMNS.items())});"

    def fill_sql(self):
        rows = [f"({', '.join(literal(row[column]) for column in COLUMNS)})" for row in self.rows]
        self.random.shuffle(rows)
        return f"DELETE FROM stage.{self.name}; INSERT INTO stage.{self.name} VALUES {', '.join(rows)};"

    def advance(self, run, now):
        """Changes the rows as a source might before run number `run`, and loads them into the model at `now`."""
        if self.strategy == "SNAPSHOTS":
            self.change_copies(run)
        else:
            for key in KEYS:
                self.change_key(key, run)
        for track, names in self.tracks:
            rows = [self.model_row(row, names) for row in self.rows if row["shown"] or not self.where]
            track.load(rows, now)

    def model_row(self, row, names):
        value = tuple(row[name] for name in names) if names else frozenset({row["target"]} - {None})
        rank = row["priority"] if self.tie_breaker else row["seq"] if self.watermarked else 0
        return Row(row["id"], row.get(self.dated_by), DELETED if self.delete_when and row["gone"] else value, rank)

    def change_copies(self, run):
        if self.chance(0.5):
            dropped = self.random_day(run)
            self.rows = [row for row in self.rows if row["happened"] > dropped]
        for _ in range(self.random.randint(1, 3)):
            day = self.random_day(run)
            self.rows = [row for row in self.rows if row["happened"] != day]
            for key in self.random.sample(KEYS, len(KEYS) * 3 // 4):
                for _ in range(self.random.randint(1, 2)):
                    self.land(key, day, run)

    def change_key(self, key, run):
        mine = [row for row in self.rows if row["id"] == key]
        # The first key stays, because an empty source is refused. So do the rows of a watermarked table that has no
        # times, where the order of reading is the only order.
        if mine and key != KEYS[0] and (self.dated_by or not self.watermarked):
            leaving = self.choose_leaving(mine, run)
            self.rows = [row for row in self.rows if row not in leaving]
            mine = [row for row in mine if row not in leaving]
        if mine and self.attributes and self.chance(0.25):
            self.update(self.random.choice(mine), run)
        for _ in range(self.random.choice([0, 0, 1, 2, 3]) + (key == KEYS[0])):
            # Only FULL sees rows from the future, which push the next entry past the run time.
            day = self.random_day(run + 2 if self.strategy == "FULL" else run)
            self.land(key, None if self.chance(0.08) else day, run)

    def choose_leaving(self, rows, run):
        if self.chance(0.2):
            return rows
        if self.chance(0.25):
            trimmed_to = self.random_day(run)
            return [row for row in rows if (row["happened"] or START) < trimmed_to]
        if self.chance(0.15):
            lost = self.random.choice(rows)["seq"]
            return [row for row in rows if row["seq"] == lost]
        return []

    def land(self, key, time, run):
        row = {"id": key, "happened": time, "shown": self.chance(0.8), "priority": self.unused(key, "priority", 0, 999),
               **self.new_cursor(key, run, late=bool(self.dated_by) and self.chance(0.2)), **self.random_values()}
        if self.attributes:
            self.rows.append(row)
            self.avoid_conflicts(row)
        else:
            targets = self.random.sample(TARGETS, self.random.randint(1, 2))
            self.rows += [{**row, "target": target} for target in targets]

    def update(self, row, run):
        row.update(self.random_values(), **self.new_cursor(row["id"], run, late=False))
        self.avoid_conflicts(row)

    def avoid_conflicts(self, row):
        """Where nothing would settle a conflict, rows of one key and time become exact copies."""
        if self.tie_breaker or self.watermarked:
            return
        for other in self.rows:
            if other["id"] == row["id"] and (other["happened"] == row["happened"] or not self.time):
                other.update(row)

    def new_cursor(self, key, run, late):
        """Cursors tie between keys, never within one. A late one may lie behind the watermark."""
        seq = self.unused(key, "seq", 0 if late else 20 * run, 20 * run + 19)
        return {"seq": seq, "landed": START + timedelta(hours=seq)}

    def unused(self, key, column, low, high):
        number = self.random.choice([n for n in range(low, high + 1) if (key, column, n) not in self.used])
        self.used.add((key, column, number))
        return number

    def random_day(self, run):
        return START + timedelta(days=self.random.randint(0, DAYS_BETWEEN_RUNS * (run + 1)))

    def random_values(self):
        values = {name: self.random.choice(choices) for name, choices in VALUES.items()}
        return {**values, "gone": self.random.choice([True, False, False, False, None]), "target": None}
