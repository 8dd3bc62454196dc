"""What `tidemark build` writes, and what it leaves alone. tests/scripts/build/ runs the scripts."""
import pytest

from harness.built import build_and_set_up, run_recurring, run_script, running_order
from harness.player import play

PROJECT = """
    sql     CREATE SCHEMA stage; CREATE TABLE stage.items (id INT, v TEXT); INSERT INTO stage.items VALUES (1, 'a')
    entity  item v STRING
    map     item dw.cleaned FULL
    file    models/all.sql
            DEFINE MART counted {materialization: table} AS (SELECT count(*) AS items FROM view_item)
            DEFINE ENTITY cleaned {strategy: merge, primary_key: id} AS (SELECT id, upper(v) AS v FROM stage.items)
    """
ORDER = ["recurring/silver/cleaned.sql", "recurring/silver/item.sql", "recurring/gold/counted.sql"]


@pytest.fixture
def shop(project):
    play(project, PROJECT)
    return project


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def catalogue(project):
    return project.sql("""
        SELECT schema_name, table_name FROM information_schema.schemata
        LEFT JOIN information_schema.tables ON table_schema = schema_name
        WHERE schema_name NOT LIKE 'pg%' ORDER BY 1, 2""")


def test_the_scripts_are_laid_out_by_layer_and_listed_in_running_order(shop):
    shop.command("build").expect(0)
    assert running_order(shop) == ORDER
    assert set(files_in(shop.folder / "output")) == {"setup.sql", "recurring/order.txt", *ORDER}

    shop.command("build", "--output", "some where/else").expect(0)
    assert files_in(shop.folder / "some where/else") == files_in(shop.folder / "output")


def test_build_leaves_nothing_in_the_warehouse(shop):
    before = catalogue(shop)
    shop.command("build").expect(0)
    assert catalogue(shop) == before

    shop.run()
    shop.sql("INSERT INTO stage.items VALUES (2, 'b')")
    before = catalogue(shop), shop.sql("SELECT * FROM tidemark.batch_history")
    shop.command("build").expect(0)
    assert (catalogue(shop), shop.sql("SELECT * FROM tidemark.batch_history")) == before
    assert shop.sql("SELECT * FROM dw.cleaned") == [("1", "A")]


def test_setup_loads_nothing_and_can_be_repeated(shop):
    build_and_set_up(shop)
    run_script(shop, "output/setup.sql").expect(0)
    assert shop.sql("SELECT * FROM dw.cleaned") == []
    run_recurring(shop).expect(0)
    run_script(shop, "output/setup.sql").expect(0)
    assert shop.sql("SELECT * FROM dw.view_item, dw.counted") == [("1", "A", "1")]
    assert shop.run().rows_written == 0


def test_scripts_built_beside_a_loaded_warehouse_also_fill_an_empty_one(shop):
    shop.run()
    shop.command("build").expect(0)
    shop.sql("DROP SCHEMA dw CASCADE; DROP SCHEMA tidemark CASCADE")
    run_script(shop, "output/setup.sql").expect(0)
    run_recurring(shop).expect(0)
    assert shop.sql("SELECT * FROM dw.view_item, dw.counted") == [("1", "A", "1")]


def test_a_removed_model_leaves_the_running_order(shop):
    shop.write("models/extra.sql", "DEFINE MART extra {materialization: table} AS (SELECT 1 AS n)")
    shop.command("build").expect(0)
    assert "recurring/gold/extra.sql" in running_order(shop)
    (shop.folder / "models/extra.sql").unlink()
    shop.command("build").expect(0)
    assert running_order(shop) == ORDER


def test_a_project_with_a_mistake_gets_no_scripts(shop):
    shop.edit("models/all.sql", "strategy: merge", "strategy: marge")
    assert "models/all.sql:2:" in shop.command("build").expect(2).stderr
    assert not (shop.folder / "output").exists()


def test_the_scripts_hold_no_password(postgres_project):
    play(postgres_project, PROJECT)
    postgres_project.configure(password="not-for-scripts")
    postgres_project.command("build").expect(0)
    assert "not-for-scripts" not in "".join(files_in(postgres_project.folder / "output").values())


def test_the_bookshop_gives_the_same_marts_through_scripts(project):
    project.command("init", "--example", "bookshop").expect(0)
    build_and_set_up(project)
    run_recurring(project).expect(0)
    project.sql(project.read("data/next_day.sql"))
    run_recurring(project).expect(0)
    assert project.sql("SELECT revenue FROM dw.daily_sales WHERE currency = 'GBP' ORDER BY ordered_on") == [
        ("24.50",), ("61.99",)]
    assert project.run().rows_written == 0
