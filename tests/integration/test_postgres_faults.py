"""The pool before a Postgres that is slow, hung, read-only or left waiting, directly and through PgBouncer."""

import asyncio
from contextlib import asynccontextmanager, contextmanager

import psutil
import pytest

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema, migrate
from tests.support.pgbouncer import running_pgbouncer

PREPARED = "SELECT count(*) FROM pg_prepared_statements WHERE $1"


@pytest.fixture(params=["direct", "pooled"])
def url(request, postgres_url):
    if request.param == "direct":
        yield postgres_url
    else:
        with running_pgbouncer(postgres_url) as url:
            yield url


@pytest.fixture
def hasty_watchdog(monkeypatch):
    monkeypatch.setattr("remnant_core.postgres.watchdog._TICK_SECONDS", 0.1)


@asynccontextmanager
async def opened(url, size=2):
    database = await Database.open(url, size)
    try:
        yield database
    finally:
        await database.close()


@contextmanager
def paused(backend_pid):
    server = psutil.Process(backend_pid).parent()
    server.suspend()
    processes = [server, *server.children()]
    try:
        for process in processes:
            process.suspend()
        yield
    finally:
        for process in processes:
            process.resume()


async def answer_when_back(database):
    async with asyncio.timeout(60):
        while True:
            try:
                return await database.fetchval("SELECT 7")
            except Unavailable:
                await asyncio.sleep(0.05)


async def test_statements_are_kept_on_a_direct_connection_alone(url, postgres_url):
    async with opened(url) as database:
        assert bool(await database.fetchval(PREPARED, True)) == (url == postgres_url)


@pytest.mark.usefixtures("hasty_watchdog")
async def test_a_hung_postgres_fails_every_caller_but_a_slow_query_fails_none(url):
    async with opened(url) as database:
        pid = await database.fetchval("SELECT pg_backend_pid() FROM pg_sleep(2)")
        with paused(pid):
            callers = (database.fetchval("SELECT 1") for _ in range(20))
            outcomes = await asyncio.wait_for(asyncio.gather(*callers, return_exceptions=True), 20)
            assert {type(outcome) for outcome in outcomes} == {Unavailable}
            # A caller who comes now is refused without ever being suspended.
            with pytest.raises(Unavailable):
                database.fetchval("SELECT 1").send(None)
        assert await answer_when_back(database) == 7


async def test_a_process_that_stalls_in_a_transaction_loses_its_locks(url, monkeypatch):
    limit = "SET LOCAL idle_in_transaction_session_timeout = 200"
    monkeypatch.setattr("remnant_core.postgres.database._LIMIT_IDLING", limit)

    async def stall(database):
        async with database.transaction() as stalled:
            await stalled.execute("INSERT INTO installation VALUES ('writer', 'stalled')")
            await asyncio.wait_for(database.execute("INSERT INTO installation VALUES ('writer', 'other')"), 20)

    async with opened(url) as database:
        with pytest.raises(Unavailable):
            await stall(database)
        assert await database.fetchval("SELECT value FROM installation WHERE name = 'writer'") == "other"


async def test_connections_to_a_demoted_primary_are_replaced(postgres_url):
    write = "INSERT INTO installation VALUES ('written', 'once')"
    async with opened(postgres_url, size=1) as database:
        await database.execute("SET default_transaction_read_only = on")
        with pytest.raises(Unavailable, match="read-only"):
            await database.execute(write)
        await database.execute(write)


async def test_pgbouncer_s_refusals_name_the_setting(postgres_url):
    with running_pgbouncer(postgres_url) as url:
        for wrong in (url.replace("remnant:", "remnant:x"), url + "x"):
            async with opened(wrong) as database:
                with pytest.raises(Misconfigured, match="REMNANT_DATABASE_URL"):
                    await database.fetchval("SELECT 1")


async def test_a_newer_schema_is_neither_served_nor_migrated(database):
    await database.execute("INSERT INTO migrations (version) VALUES (9999)")
    for step in (check_schema, migrate):
        with pytest.raises(Misconfigured, match=r"version 9999.*Upgrade"):
            await step(database)
