"""Writes the dumps of tests/formats/N/ with the built program, when format N is released: dump_format.py N"""

import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness.postgres import PostgresServer, postgres_program
from harness.project import DuckDbProject, PostgresProject

FORMATS = Path(__file__).parent / "formats"


def copy_project(folder, project):
    shutil.copytree(folder / "project", project.folder, dirs_exist_ok=True)


def load_twice(project):
    project.sql("""CREATE SCHEMA stage; CREATE TABLE stage.items (id INT, colour TEXT, changed_at TIMESTAMP);
        INSERT INTO stage.items VALUES (1, 'red', '2024-01-01'), (2, 'blue', '2024-01-01')""")
    project.run("--as-of", "2024-02-01")
    project.sql("UPDATE stage.items SET colour = 'green', changed_at = '2024-01-02' WHERE id = 1")
    project.run("--as-of", "2024-02-02")


def literal(value):
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"


def dump_duckdb(project):
    project.sql("EXPORT DATABASE 'export'")
    lines = [line for line in project.read("export/schema.sql").splitlines() if line]
    lines.sort(key=lambda line: line.startswith("CREATE MACRO"))  # The export has them before the views they read.
    for table, in project.sql("SELECT schema_name || '.' || table_name FROM duckdb_tables() ORDER BY 1"):
        rows = project.sql(f"SELECT * FROM {table}")
        lines += [f"INSERT INTO {table} VALUES ({', '.join(map(literal, row))});" for row in rows]
    return "\n".join(lines) + "\n"


def dump_postgres(project):
    address = "postgresql://{user}@{host}:{port}/{database}".format(**project.connection)
    dump = subprocess.check_output([postgres_program("pg_dump"), "--inserts", "--no-owner", address], text=True)
    without_comments = re.sub(r"^(--|\\(un)?restrict ).*\n", "", dump, flags=re.MULTILINE)
    return re.sub(r";\n+", ";\n", without_comments).lstrip()


def write_dumps(number):
    folder = FORMATS / number
    with tempfile.TemporaryDirectory() as scratch, PostgresServer() as server:
        for project, dump in [(DuckDbProject(Path(scratch, "duckdb")), dump_duckdb),
                              (PostgresProject(Path(scratch, "postgres"), server), dump_postgres)]:
            with closing(project):
                copy_project(folder, project)
                load_twice(project)
                assert project.sql("SELECT format FROM tidemark.ledger_format") == [(number,)]
                (folder / f"{project.engine}.sql").write_text(dump(project))


if __name__ == "__main__":
    write_dumps(sys.argv[1])
