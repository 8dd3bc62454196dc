"""Fixtures that give each test a project and a warehouse of its own."""

import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from harness import zetasql as zetasql_server
from harness.mariadb import MariaDbServer
from harness.postgres import NO_DURABILITY, PostgresServer
from harness.program import ODD_TIME_ZONE, PROGRAM
from harness.project import ALL_ENGINES, ENGINES, DuckDbProject, PostgresProject, TrinoProject
from harness.sources import SOURCES, MySqlSource, PostgresSource, SqliteSource
from harness.trino import TrinoServer

# The other files that ask for `project` are about transactions, or write SQL that only the other engines take.
SUITS_TRINO = {"test_scripts", "test_history_model", "test_models_model", "test_formats", "test_init_from",
               "test_history_command", "test_report", "test_incremental_queries"}


def pytest_addoption(parser):
    parser.addoption("--engines", default=",".join(ENGINES),
                     help=f"where the tests that suit any engine run: some of {','.join(ALL_ENGINES)}")


def pytest_configure(config):
    if not set(config.getoption("engines").split(",")) <= set(ALL_ENGINES):
        raise pytest.UsageError(f"--engines takes some of {','.join(ALL_ENGINES)}")
    if "TRINO_TEST_DIR" not in os.environ:
        # The workers inherit the variable, so the first that needs Trino starts it for all.
        folder = os.environ["TRINO_TEST_DIR"] = tempfile.mkdtemp(prefix="tidemark-trino-")
        config.add_cleanup(lambda: shutil.rmtree(folder))
        config.add_cleanup(TrinoServer(Path(folder)).stop)


def is_on_trino(item):
    return hasattr(item, "callspec") and item.callspec.params.get("project") == "trino"


def sample_on_trino(items):
    """The released formats, and the first case of every third script. All the cases would take most of an hour."""
    firsts = {}
    for item in filter(is_on_trino, items):
        if item.originalname == "test_script":
            firsts.setdefault(item.callspec.id.partition(":")[0], item)
    formats = {item for item in filter(is_on_trino, items) if item.originalname.startswith("test_a_released_format")}
    return formats | set(list(firsts.values())[::3])


def pytest_collection_modifyitems(config, items):
    left_out = [engine for engine in ALL_ENGINES if engine not in config.getoption("engines").split(",")]
    unwanted = {item for item in items if hasattr(item, "callspec") and item.callspec.params.get("project") in left_out}
    unwanted |= {item for item in items if is_on_trino(item) and item.path.stem not in SUITS_TRINO}
    if config.getoption("engines") == ",".join(ENGINES):
        unwanted -= sample_on_trino(items)
    config.hook.pytest_deselected(items=list(unwanted))
    items[:] = [item for item in items if item not in unwanted]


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


@pytest.fixture(scope="session")
def trino_server():
    server = TrinoServer(Path(os.environ["TRINO_TEST_DIR"]))
    if obstacle := server.install():
        pytest.skip(obstacle)
    server.start()
    return server


@pytest.fixture(scope="session")
def zetasql():
    if not zetasql_server.HOME.is_dir():
        pytest.skip("ZetaSQL is not in .deps/: run scripts/test")
    with closing(zetasql_server.ZetaSql()) as server:
        yield server


@pytest.fixture
def duckdb_project(tmp_path):
    with closing(DuckDbProject(tmp_path / "on_duckdb")) as project:
        yield project


@pytest.fixture
def postgres_project(tmp_path, postgres_server):
    with closing(PostgresProject(tmp_path / "on_postgres", postgres_server)) as project:
        yield project


@pytest.fixture
def trino_project(tmp_path, trino_server):
    with trino_server.empty_catalog() as catalog:
        with closing(TrinoProject(tmp_path / "on_trino", trino_server, catalog)) as project:
            yield project


@pytest.fixture(params=ALL_ENGINES)
def project(request):
    """Runs the test once on each engine that --engines names."""
    return request.getfixturevalue(f"{request.param}_project")


@pytest.fixture
def project_in_use(request):
    """Whichever project fixture the test asks for."""
    names = ("project", *(f"{engine}_project" for engine in ALL_ENGINES))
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
