"""Fixtures that give each test a project and a warehouse of its own."""

from contextlib import closing

import pytest

from harness.mariadb import MariaDbServer
from harness.postgres import NO_DURABILITY, PostgresServer
from harness.program import ODD_TIME_ZONE, PROGRAM
from harness.project import ENGINES, DuckDbProject, PostgresProject
from harness.sources import SOURCES, MySqlSource, PostgresSource, SqliteSource


def pytest_sessionstart():
    if not PROGRAM.is_file():
        raise pytest.UsageError(f"{PROGRAM} does not exist: run scripts/build, or set TIDEMARK")


@pytest.fixture(scope="session")
def postgres_server():
    """One server for each pytest worker, started by the first test that needs it."""
    with PostgresServer({**NO_DURABILITY, "timezone": ODD_TIME_ZONE}) as server:
        yield server


@pytest.fixture(scope="session")
def mariadb_server():
    with MariaDbServer() as server:
        yield server


@pytest.fixture
def duckdb_project(tmp_path):
    with closing(DuckDbProject(tmp_path / "on_duckdb")) as project:
        yield project


@pytest.fixture
def postgres_project(tmp_path, postgres_server):
    with closing(PostgresProject(tmp_path / "on_postgres", postgres_server)) as project:
        yield project


@pytest.fixture(params=ENGINES)
def project(request):
    """Runs the test once on each engine."""
    return request.getfixturevalue(f"{request.param}_project")


@pytest.fixture
def project_in_use(request):
    """Whichever project fixture the test asks for."""
    names = ("project", *(f"{engine}_project" for engine in ENGINES))
    return request.getfixturevalue(next(name for name in names if name in request.fixturenames))


@pytest.fixture
def postgres_source(project_in_use, postgres_server):
    return PostgresSource(project_in_use, postgres_server)


@pytest.fixture
def mysql_source(project_in_use, mariadb_server):
    return MySqlSource(project_in_use, mariadb_server)


@pytest.fixture
def sqlite_source(project_in_use):
    return SqliteSource(project_in_use)


@pytest.fixture(params=SOURCES)
def source(request):
    """Runs the test once on each kind of source. A script without one passes None."""
    return request.param and request.getfixturevalue(f"{request.param}_source")
