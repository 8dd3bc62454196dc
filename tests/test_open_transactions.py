"""A row that commits after a run, with a cursor from before it, still arrives."""

import pytest

from harness.player import play

SLOW_ROW = "INSERT INTO stage.items (v) VALUES ('slow')"
QUICK_ROW = "INSERT INTO stage.items (v) VALUES ('quick')"


def map_items(project, settings):
    play(project, f"""
        sql     CREATE SCHEMA stage; CREATE TABLE stage.items (id SERIAL, v TEXT, c TIMESTAMPTZ DEFAULT now())
        entity  item v STRING
        map     item stage.items INCREMENTAL {{{settings}}}
    """)


def loaded(project):
    return [value for value, in project.sql("SELECT v FROM dw.view_item_hist ORDER BY v")]


@pytest.mark.parametrize("settings", [
    "cursor: c",
    "cursor: c, reconcile: never",
    "cursor: id",
    """time: c, cursor: "c >= '${BATCH_START}' AND c < '${BATCH_END}'" """,
])
def test_a_late_commit_arrives(postgres_project, settings):
    map_items(postgres_project, settings)
    slow_writer = postgres_project.transaction(SLOW_ROW)
    postgres_project.sql(QUICK_ROW)
    postgres_project.run()
    slow_writer.commit()
    postgres_project.run()
    assert loaded(postgres_project) == ["quick", "slow"]
    assert postgres_project.run().rows_written == 0


def test_a_transaction_that_has_not_yet_written_holds_the_mark_back(postgres_project):
    map_items(postgres_project, "cursor: c, reconcile: never")
    slow_writer = postgres_project.transaction("SELECT 1")
    postgres_project.sql(QUICK_ROW)
    postgres_project.run()
    assert loaded(postgres_project) == ["quick"]
    slow_writer.cursor().execute(SLOW_ROW)
    slow_writer.commit()
    postgres_project.run()
    assert loaded(postgres_project) == ["quick", "slow"]


def test_a_late_commit_arrives_though_the_loading_role_cannot_see_other_sessions(postgres_project):
    map_items(postgres_project, "cursor: c")
    role = f"loader_of_{postgres_project.database}"
    postgres_project.sql(f"""
        CREATE ROLE {role} LOGIN;
        GRANT ALL ON DATABASE {postgres_project.database} TO {role};
        GRANT USAGE ON SCHEMA stage TO {role};
        GRANT SELECT ON stage.items TO {role}""")
    slow_writer = postgres_project.transaction(SLOW_ROW)
    postgres_project.sql(QUICK_ROW)
    postgres_project.configure(user=role)
    postgres_project.run()
    result = postgres_project.run()
    assert "pg_read_all_stats" in result.output, result
    slow_writer.commit()
    postgres_project.run()
    assert loaded(postgres_project) == ["quick", "slow"]


def test_a_raw_window_on_an_extracted_table_waits_for_its_source(project, postgres_source):
    postgres_source.execute("CREATE TABLE items (id INT PRIMARY KEY, v TEXT, t TIMESTAMPTZ DEFAULT now())")
    play(project, """
        entity  item v STRING
        map     item public.items INCREMENTAL {connection: app, time: t}
                cursor: "t >= '${BATCH_START}' AND t < '${BATCH_END}'"
    """)
    late = postgres_source.transaction("INSERT INTO items VALUES (1, 'late')")
    project.run()
    late.commit()
    project.run()
    assert project.sql("SELECT v FROM dw.view_item") == [("late",)]
