"""`tidemark init`, the projects that it writes, and the demo."""
import os
import subprocess

import pytest

from harness.program import PROGRAM, REPOSITORY, tidemark


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_starter_passes_check_and_run(tmp_path):
    made = tidemark("init", "new project", cwd=tmp_path).expect(0)
    assert "cd 'new project'" in made.stdout
    assert files_in(tmp_path / "new project") == files_in(REPOSITORY / "examples" / "empty")
    assert "warning" not in tidemark("-C", "new project", "check", cwd=tmp_path).expect(0).stderr
    assert tidemark("-C", "new project", "run", "--format", "json", cwd=tmp_path).expect(0).json["nodes"] == []


def test_the_starter_loads_once_its_comments_are_followed(duckdb_project):
    project = duckdb_project
    (project.folder / "connections.yaml").unlink()
    project.command("init").expect(0)
    project.write("model.yaml", project.read("model.yaml").replace("  entities: []\n", "").replace("  # ", "  "))
    (project.folder / "mappings/customer.yaml.sample").rename(project.folder / "mappings/customer.yaml")
    project.sql("""
        CREATE SCHEMA stage;
        CREATE TABLE stage.customers AS
        SELECT 7 AS customer_id, 'A@example.com' AS email, 50 AS credit_limit, DATE '2024-01-01' AS updated_at""")
    project.run()
    assert project.sql("SELECT * FROM dw.view_customer") == [("7", "a@example.com", "50.00000000")]


def test_the_bookshop_loads_both_days(project):
    project.command("init", "--example", "bookshop").expect(0)
    assert "warning" not in project.command("check").expect(0).stderr
    project.run()
    project.sql(project.read("data/next_day.sql"))
    project.run()
    assert project.sql("SELECT customer_key, status, city, tier FROM dw.view_customer ORDER BY 1") == [
        ("ada", "active", "York", "silver"), ("bo", "active", "Lund", "bronze"), ("cleo", "trial", "Ghent", None)]
    assert project.sql("SELECT eff_tmstp, status FROM dw.view_customer_hist WHERE customer_key = 'bo' ORDER BY 1") == [
        ("2024-03-01 00:00:00", None), ("2024-03-01 10:00:00", "active"),
        ("2024-03-02 08:00:00", "paused"), ("2024-03-02 16:00:00", "active")]
    assert project.sql("""
        SELECT customer_key, currency, sum(amount) FROM dw.view_customer_with_rel GROUP BY 1, 2 ORDER BY 1""") == [
        ("ada", "GBP", "86.49"), ("bo", "SEK", "499.00"), ("cleo", "EUR", "41.97")]
    assert project.sql("SELECT * FROM dw.readers ORDER BY 1") == [
        ("ada", "York", "7"), ("bo", "Lund", "3"), ("cleo", "Ghent", "3")]
    assert project.run().rows_written == 0


@pytest.mark.parametrize("arguments", [["init", "a/b"], ["-C", "a", "init", "b"], ["init", "-C", "a/b"]], ids=" ".join)
def test_the_example_runs_at_once_wherever_it_is_put(tmp_path, arguments):
    made = tidemark(*arguments, "--example", "Bookshop", "--format", "json", cwd=tmp_path).expect(0).json
    assert made == {"status": "ok", "folder": str(tmp_path / "a" / "b"), "example": "bookshop",
                    "files": sorted(files_in(REPOSITORY / "examples" / "bookshop"))}
    assert tidemark("-C", "a/b", "run", "--format", "json", cwd=tmp_path).expect(0).node("order")["status"] == "loaded"


def test_nothing_is_written_if_one_file_exists(tmp_path):
    (tmp_path / "model.yaml").write_text("mine")
    assert "already has model.yaml" in tidemark("init", "--example", "bookshop", cwd=tmp_path).expect(2).stderr
    assert files_in(tmp_path) == {"model.yaml": b"mine"}


def test_a_link_that_leads_nowhere_is_not_written_through(tmp_path):
    (tmp_path / "model.yaml").symlink_to(tmp_path / "elsewhere")
    tidemark("init", cwd=tmp_path).expect(2)
    assert files_in(tmp_path) == {}


@pytest.mark.parametrize("name", ["bookshp", "bookshop/data", ".."])
def test_an_unknown_example_is_refused_with_the_list(tmp_path, name):
    assert "the examples are bookshop" in tidemark("init", "new", "--example", name, cwd=tmp_path).expect(2).stderr
    assert not (tmp_path / "new").exists()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "taken").write_text("a file")
    assert "taken" in tidemark("init", "taken", cwd=tmp_path).expect(1).stderr
    assert files_in(tmp_path) == {"taken": b"a file"}


def test_a_table_in_the_way_is_kept_and_init_can_be_tried_again(project):
    project.sql("CREATE SCHEMA stage; CREATE TABLE stage.orders AS SELECT 1 AS mine")
    assert "orders" in project.command("init", "--example", "bookshop").expect(1).stderr
    assert project.sql("SELECT * FROM stage.orders") == [("1",)]
    project.sql("DROP TABLE stage.orders")
    project.command("init", "--example", "bookshop").expect(0)


def test_the_demo_shows_the_history_and_leaves_nothing_behind(tmp_path):
    demo = subprocess.run([REPOSITORY / "scripts" / "demo"], cwd=tmp_path, capture_output=True, text=True,
                          env={**os.environ, "TIDEMARK": str(PROGRAM), "TMPDIR": str(tmp_path)})
    assert demo.returncode == 0, demo.stderr
    assert "York" in demo.stdout and "paused" in demo.stdout
    assert not list(tmp_path.iterdir())
