"""Real services for the tests: one Postgres and one Prefect server a session, a database a test."""

import os
import uuid

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from sqlalchemy import NullPool, create_engine, make_url

from creditqc.embedded.postgres import database
from creditqc.flows.server import prefect_api
from creditqc.settings import Settings
from creditqc.store.migrations import open_database
from tests.benchmarks.measure import compile_as_installed
from tests.installed import Command
from tests.standin import StandIn

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")

# The developer's own database, Prefect server, model and key must never be used by a test.
for name in list(os.environ):
    if name.startswith(("CREDITQC_", "OPENAI_", "PREFECT_")) and "_TEST_" not in name:
        del os.environ[name]
os.environ["DO_NOT_TRACK"] = "1"

compile_as_installed()  # or each of the hundreds of commands that the tests start may do it anew

# Under xdist a worker that runs out takes from the end of the other's list, so that end must be
# quick.
SLOWEST_FIRST = ("tests/flows/", "tests/promises/", "tests/scoring/", "tests/web/")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(slow) for slow in SLOWEST_FIRST])


@pytest.fixture(autouse=True)
def _away_from_any_env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def _postgres(home):
    with database(Settings(home=home, _env_file=None)) as url:
        open_database(url).dispose()
        maintenance = make_url(url).set(database="postgres")
        admin = create_engine(maintenance, isolation_level="AUTOCOMMIT", poolclass=NullPool)
        yield url, admin


@pytest.fixture
def database_url(_postgres):
    """A new database with the schema in it."""
    url, admin = _postgres
    name = f"test_{uuid.uuid4().hex}"
    with admin.connect() as connection:
        connection.exec_driver_sql(f"create database {name} template creditqc")
    yield make_url(url).set(database=name).render_as_string()
    with admin.connect() as connection:
        connection.exec_driver_sql(f"drop database {name} with (force)")


@pytest.fixture
def db(database_url):
    engine = open_database(database_url)
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def prefect_url(home, _postgres):
    before = dict(os.environ)
    with prefect_api(Settings(home=home, _env_file=None)) as url:
        for name in set(os.environ) - set(before) - {"PREFECT_API_AUTH_STRING"}:
            del os.environ[name]  # only the commands that are given it may use this server
        yield url


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server


@pytest.fixture
def creditqc(home, database_url):
    """The installed command, on this test's database."""
    return Command(CREDITQC_HOME=home, CREDITQC_DATABASE_URL=database_url)


@pytest.fixture
def with_model(creditqc, prefect_url, standin):
    """The same, with Prefect up and the stand-in as its model."""
    return creditqc.given(CREDITQC_MODEL="stand-in", OPENAI_BASE_URL=standin.url)
