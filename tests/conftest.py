"""Fixtures for every test: a real Postgres, and a real `remnant up`."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from remnant_cli.environment import own_variables
from remnant_core.postgres.database import Database
from tests.support.postgres import run_postgres
from tests.support.service import Service

# These say where programs and models come from. Any other setting could aim the tests at a developer's own data.
KEPT_SETTINGS = {"CACHE_DIR", "CONDA_CHANNEL", "MODEL_DIR", "POSTGRES_BIN_DIR", "VALKEY_PROGRAM"}
USE_NEO4J = {
    *(f"acceptance/test_{name}.py" for name in ("backup", "graph", "stopped_maintenance")),
    *(f"integration/test_{name}.py" for name in ("graph_contract", "link_stage")),
}
PACKAGES = ("acceptance/llm/", "faults/")
ORDER = pytest.StashKey()


def pytest_configure():
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    # Otherwise each of the hundreds of processes that the tests start would compile the source again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in [*own_variables(), "REMNANT_DATA_DIR", "REMNANT_API_KEY"]:
        if name.removeprefix("REMNANT_") not in KEPT_SETTINGS:
            os.environ.pop(name, None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A parallel run gives out groups whole, the slowest first. What shares a costly server is one group."""
    for item in items:
        name = item.path.relative_to(Path(__file__).parent).as_posix()
        group = "neo4j" if name in USE_NEO4J else item.path.parent.name if name.startswith(PACKAGES) else name
        item.add_marker(pytest.mark.xdist_group(group))
        item.stash[ORDER] = (group != "faults", group != "neo4j", not name.startswith("acceptance"))
    items.sort(key=lambda item: item.stash[ORDER])


def fail_a_skip_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI allows no skipped test. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_a_skip_in_ci((yield))


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory):
    with run_postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    """A new, migrated database."""
    return postgres_server.new_database()


@pytest.fixture
async def database(postgres_url):
    """A pool on `postgres_url`."""
    database = await Database.open(postgres_url, size=10)
    yield database
    await database.close()


def service_starter(tmp_path_factory):
    with ExitStack() as services:

        def start(env=None, *, wait=True, **options):
            service = Service(tmp_path_factory.mktemp("up"), env, **options)
            services.callback(service.close)
            return service.start() if wait else service

        yield start


@pytest.fixture
def start_service(tmp_path_factory):
    """Starts a `remnant up` of the test's own."""
    yield from service_starter(tmp_path_factory)


@pytest.fixture(scope="module")
def start_module_service(tmp_path_factory):
    """The same, for a module's fixtures."""
    yield from service_starter(tmp_path_factory)


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """The `remnant up` that tests share. They keep apart by tenant, and leave its processes alone."""
    for start in service_starter(tmp_path_factory):
        yield start()


@pytest.fixture
def api(service):
    """A client with the admin key of a new tenant."""
    with service.client() as client:
        yield client
