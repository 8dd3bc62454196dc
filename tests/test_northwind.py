"""Loads Northwind, Microsoft's sample data (Ms-PL), and checks the views against the figures published for it.

The CSV files are not in this repository. NORTHWIND_DIR names their folder.
"""
import csv
import os
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from harness.program import REPOSITORY

DATA = Path(os.environ.get("NORTHWIND_DIR", REPOSITORY.parent / "shared" / "data" / "northwind"))
PROJECT = Path(__file__).parent / "northwind"

pytestmark = pytest.mark.skipif(
    not (DATA / "orders.csv").is_file(), reason="Northwind's CSV files are absent: set NORTHWIND_DIR")

REVENUE = "sum(quantity * unit_price * (1 - discount))"
FIGURES = {
    "SELECT count(*) FROM dw.view_order": "830",
    "SELECT count(*) FROM dw.view_order_line": "2155",
    "SELECT count(*) FROM dw.view_product": "77",
    "SELECT count(*) FROM dw.view_category": "8",
    f"SELECT {REVENUE} FROM dw.view_order_line": "1265793.0395",
    "SELECT sum(freight) FROM dw.view_order": "64942.69",
    "SELECT count(shipped_at) FROM dw.view_order": "809",
    "SELECT sum(CAST(shipped_at AS date) - CAST(ordered_at AS date)) FROM dw.view_order": "6870",
    # The same totals, when no row may be lost or doubled on the way through the relationships.
    f"""SELECT {REVENUE} FROM dw.view_order_line
        JOIN dw.view_order_line_sells_product USING (order_line_key)
        JOIN dw.view_product_is_in_category USING (product_key)
        JOIN dw.view_category USING (category_key)
        JOIN dw.view_order_line_part_of_order USING (order_line_key)
        JOIN dw.view_order_placed_by_customer USING (order_key)
        JOIN dw.view_customer USING (customer_key)""": "1265793.0395",
    "SELECT sum(freight) FROM dw.view_customer_with_rel": "64942.69",
    "SELECT count(product_key) FROM dw.view_category_with_rel": "77",
}


def stage(project, wanted=lambda row: True):
    """Appends the wanted rows of each staged table's CSV file."""
    columns = {}
    for table, column in project.sql("""
            SELECT table_name, column_name FROM information_schema.columns
            WHERE table_schema = 'stage' ORDER BY ordinal_position"""):
        columns.setdefault(table, []).append(column)
    for table, names in columns.items():
        with open(DATA / f"{table}.csv", newline="", encoding="utf-8") as file:
            rows = [", ".join(literal(row[name]) for name in names) for row in csv.DictReader(file) if wanted(row)]
        if rows:
            project.sql(f"INSERT INTO stage.{table} VALUES ({'), ('.join(rows)})")


def literal(text):
    return "'{}'".format(text.replace("'", "''")) if text else "NULL"


def assert_published_figures(project):
    [found] = project.sql("SELECT " + ", ".join(f"({query}) AS figure_{n}" for n, query in enumerate(FIGURES)))
    assert dict(zip(FIGURES, map(Decimal, found))) == {query: Decimal(figure) for query, figure in FIGURES.items()}


@pytest.fixture
def northwind(project):
    shutil.copytree(PROJECT, project.folder, dirs_exist_ok=True)
    project.sql(project.read("stage.sql"))
    return project


def test_one_load_gives_the_published_figures_and_a_second_writes_nothing(northwind):
    stage(northwind)
    northwind.command("check").expect(0)
    assert northwind.run().rows_written > 0
    assert_published_figures(northwind)
    assert northwind.run().rows_written == 0
    assert_published_figures(northwind)


def test_the_figures_are_the_same_when_the_middle_year_comes_late(northwind):
    stage(northwind, lambda row: not row["updated_at"].startswith("1997"))
    northwind.run()
    stage(northwind, lambda row: row["updated_at"].startswith("1997"))
    northwind.run()
    assert_published_figures(northwind)
    assert northwind.run().rows_written == 0
