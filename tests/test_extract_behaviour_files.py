"""Which files of a glob a run reads. A file is unchanged if its size and modification time are."""

import os

from harness.player import play


def define(project, settings="", source=""):
    play(project, f"table t {{source: {{path: 'in/*.csv', {source}}}, {settings}}}")


def values(project):
    return sorted(value for value, in project.sql("SELECT v FROM stage.t"))


def rewrite_unnoticed(project, path, text):
    before = (project.folder / path).stat()
    assert len(text) == before.st_size
    project.write(path, text)
    os.utime(project.folder / path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_only_new_or_changed_files_are_read(project):
    define(project)
    project.write("in/1.csv", "id,v\n1,a\n")
    project.write("in/2.csv", "id,v\n2,b\n3,c\n")
    project.run()
    rewrite_unnoticed(project, "in/1.csv", "id,v\n1,x\n")
    play(project, "rerun")

    project.write("in/2.csv", "id,v\n2,changed\n")
    project.write("in/3.csv", "v,id\nd,4\n")
    project.run()
    assert values(project) == ["a", "changed", "d"]

    (project.folder / "in/3.csv").unlink()
    project.run()
    assert values(project) == ["a", "changed"]
    project.run("--full-refresh")
    assert values(project) == ["changed", "x"]


def test_a_new_modification_time_alone_has_a_file_read(duckdb_project):
    define(duckdb_project)
    duckdb_project.write("in/1.csv", "id,v\n1,a\n")
    duckdb_project.run()
    duckdb_project.write("in/1.csv", "id,v\n1,x\n")
    os.utime(duckdb_project.folder / "in/1.csv", (0, 0))
    duckdb_project.run()
    assert values(duckdb_project) == ["x"]


def test_the_latest_file_goes_by_name_and_no_match_keeps_the_rows(project):
    define(project, source="selection: latest")
    project.write("in/2.csv", "id,v\n1,b\n")
    project.write("in/1.csv", "id,v\n1,a\n")
    project.run()
    assert values(project) == ["b"]
    project.write("in/3.csv", "id,v\n2,c\n")
    project.run()
    (project.folder / "in").rename(project.folder / "away")
    failed = project.command("run")
    assert failed.status != 0 and "in/*.csv" in failed.output, failed
    assert values(project) == ["c"]


def test_files_land_as_changes(project):
    define(project, "landing: changes, primary_key: id")
    project.write("in/1.csv", "id,v\n1,a\n2,b\n")
    project.write("in/2.csv", "id,v\n3,c\n")
    project.run()
    project.write("in/1.csv", "id,v\n1,new\n")
    play(project, """
        run
        expect  SELECT id, v, CAST(_deleted AS int) FROM stage.t
                1 | a   | 0
                2 | b   | 0
                3 | c   | 0
                1 | new | 0
                2 | b   | 1
        """)
