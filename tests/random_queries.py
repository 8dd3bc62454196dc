"""Seeded random queries. Each gives the columns k (a key that may repeat), g, t (a time) and v, in that order."""

import random
from collections.abc import Sequence

COLUMNS = ("k", "g", "t", "v")


class Queries:
    """`tables` are relations with those columns. `column` is the one that most queries should keep traceable."""

    def __init__(self, rng: random.Random, tables: Sequence[str], column: str, engine: str) -> None:
        self.rng = rng
        self.is_trino = engine == "trino"
        self.tables = tables
        self.column = column
        self.names = 0

    def query(self, depth: int) -> str:
        shapes = {self.projection: 3, self.join: 5, self.using: 2, self.chain: 2, self.grouped: 3,
                  self.set_operation: 3, self.shared_cte: 2, self.subquery: 1, self.window: 2, self.limited: 1,
                  self.distinct: 1, self.star: 1}
        [shape] = self.rng.choices(list(shapes), list(shapes.values()))
        return shape(depth - 1)

    def relation(self, depth: int) -> str:
        return f"({self.query(depth)})" if depth > 0 and self.rng.random() < 0.6 else self.rng.choice(self.tables)

    def some_column(self) -> str:
        return self.column if self.rng.random() < 0.75 else self.rng.choice("kgt")

    def time(self, value: str) -> str:
        floors = ["CAST({} AS DATE)", "date_trunc('day', {})", "date_trunc('month', {})", "date_trunc('week', {})"]
        later = ("CAST({} AS TIMESTAMP)" if self.is_trino else "{}") + " + INTERVAL '20 hours'"
        return self.rng.choice(["{}"] * 5 + floors + [later]).format(value)

    def condition(self, alias: str) -> str:
        return self.rng.choice(["TRUE", "TRUE", "{0}.v % 3 <> 0", "{0}.g IS NULL OR {0}.v > 20"]).format(alias)

    def join_kind(self) -> str:
        return self.rng.choice(["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])

    def picked(self, aliases: str) -> str:
        """k, g and t, each from one of the aliases."""
        k, g, t = self.rng.choices(aliases, [3] + [1] * (len(aliases) - 1), k=3)
        return f"{k}.k, {g}.g, {self.time(t + '.t')} AS t"

    def projection(self, depth: int) -> str:
        k, g = self.rng.choice([("k", "g")] * 4 + [("g", "k"), ("k + 1", "g % 2")])
        return (f"SELECT {k} AS k, {g} AS g, {self.time('t')} AS t, v + 1 AS v "
                f"FROM {self.relation(depth)} AS a WHERE {self.condition('a')}")

    def star(self, depth: int) -> str:
        swapped = "a(g, k, t, v)" if self.is_trino else "a(g, k)"
        return self.rng.choice(["SELECT * FROM {} AS a", "SELECT a.k, a.g, a.t, a.v FROM {} AS " + swapped,
                                "SELECT a.* FROM {} AS a"]).format(self.relation(depth))

    def join(self, depth: int) -> str:
        on = self.some_column()
        match = f"a.{on} = b.{'g' if on == 'k' and self.rng.random() < 0.2 else on}"
        kind = self.join_kind()
        if kind == "JOIN" and self.rng.random() < 0.2:
            match += " OR a.v = b.v"
        where = self.rng.choice(["TRUE"] * 4 + ["b.v IS NULL", f"a.{self.column} = b.{self.column}"])
        return (f"SELECT {self.picked('ab')}, coalesce(a.v, 0) + 2 * coalesce(b.v, 0) AS v "
                f"FROM {self.relation(depth)} AS a {kind} {self.relation(depth)} AS b "
                f"ON ({match}) AND ({self.condition('b')}) WHERE {where}")

    def using(self, depth: int) -> str:
        on = self.some_column()
        columns = ", ".join(name if name == on else f"a.{name}" for name in "kgt")
        return (f"SELECT {columns}, coalesce(a.v, 0) - coalesce(b.v, 0) AS v "
                f"FROM {self.relation(depth)} AS a {self.join_kind()} {self.relation(depth)} AS b USING ({on})")

    def chain(self, depth: int) -> str:
        first, second = self.some_column(), self.some_column()
        return (f"SELECT {self.picked('abc')}, coalesce(a.v, 0) + coalesce(b.v, 1) - coalesce(c.v, 2) AS v "
                f"FROM {self.relation(depth)} AS a {self.join_kind()} {self.relation(0)} AS b ON a.{first} = b.{first} "
                f"{self.join_kind()} {self.relation(0)} AS c ON c.{second} = {self.rng.choice('ab')}.{second}")

    def grouped(self, depth: int) -> str:
        by = self.some_column()
        group = self.time("a.t") if by == "t" else f"a.{by}"
        columns = ", ".join(f"{group if name == by else f'min(a.{name})'} AS {name}" for name in "kgt")
        rollup = group if self.is_trino and group != f"a.{by}" else f"ROLLUP ({group})"
        grouping = self.rng.choice([group] * 5 + [rollup, f"{group} HAVING count(*) > 1"])
        return f"SELECT {columns}, CAST(sum(v) AS INT) AS v FROM {self.relation(depth)} AS a GROUP BY {grouping}"

    def set_operation(self, depth: int) -> str:
        operator = self.rng.choice(["UNION ALL", "UNION ALL", "UNION", "EXCEPT", "EXCEPT ALL", "INTERSECT"])
        return (f"SELECT k, g, t, v % 2 AS v FROM {self.relation(depth)} AS a {operator} "
                f"SELECT {self.rng.choice(['k, g', 'k, g', 'g, k'])}, t, v % 2 FROM {self.relation(depth)} AS b")

    def shared_cte(self, depth: int) -> str:
        self.names += 1
        name, outer = f"cte{self.names}", self.tables
        body = self.relation(depth)
        self.tables = [name]
        query = self.rng.choice([self.join, self.set_operation, self.subquery])(0)
        self.tables = outer
        return f"WITH {name} AS (SELECT * FROM {body} AS a) {query}"

    def subquery(self, depth: int) -> str:
        test = self.rng.choice(["a.g IN (SELECT b.g FROM {} AS b WHERE b.v > 50)",
                                "a.v > (SELECT avg(b.v) FROM {} AS b)",
                                "NOT EXISTS (SELECT 1 FROM {} AS b WHERE b.k = a.k AND b.v > a.v)"])
        return f"SELECT * FROM {self.relation(depth)} AS a WHERE {test.format(self.relation(0))}"

    def window(self, depth: int) -> str:
        by = self.some_column()
        over = self.rng.choice([f"PARTITION BY {self.time('a.t') if by == 't' else by}"] * 3 + ["ORDER BY a.t", ""])
        return (f"SELECT k, g, {self.time('a.t')} AS t, CAST(sum(v) OVER ({over}) AS INT) AS v "
                f"FROM {self.relation(depth)} AS a")

    def limited(self, depth: int) -> str:
        return f"SELECT * FROM {self.relation(depth)} AS a ORDER BY v, k, g, t LIMIT 6"

    def distinct(self, depth: int) -> str:
        by = self.some_column()
        plain = f"SELECT DISTINCT k, g, {self.time('t')} AS t, v % 2 AS v FROM {{}} AS a"
        first = plain if self.is_trino else f"SELECT DISTINCT ON ({by}) * FROM {{}} AS a ORDER BY {by}, v, k, g, t"
        return self.rng.choice([plain, first]).format(self.relation(depth))
