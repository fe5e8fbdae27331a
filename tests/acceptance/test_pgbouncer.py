"""The whole service behind a real PgBouncer in transaction mode."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.history import answers, call, say, write_history
from tests.support.pgbouncer import running_pgbouncer
from tests.support.postgres import on_database
from tests.support.service import eventually, run_cli

ADVISORY = """
SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
WHERE locktype = 'advisory' AND datname = current_database() AND granted = $1
"""


@pytest.fixture
def direct_url(postgres_server):
    return postgres_server.new_database(migrated=False)


@pytest.fixture
def pooled(direct_url):
    with running_pgbouncer(direct_url) as url:
        yield {"REMNANT_DATABASE_URL": url}


def test_two_replicas_migrate_at_once_and_strand_no_lock(direct_url, pooled):
    def locks(granted):
        return on_database(direct_url, lambda database: database.fetchval(ADVISORY, granted))

    async def race(database):
        # The first to get the lock is held up at this name, until the second is seen to wait for it.
        async with database.transaction() as connection:
            await connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            await connection.execute("SAVEPOINT s; CREATE TABLE migrations ()")
            replicas = [threads.submit(run_cli, "migrate", env=pooled) for _ in range(2)]
            eventually(lambda: locks(granted=False) == 1)
            await connection.execute("ROLLBACK TO s")
        return replicas

    with ThreadPoolExecutor(2) as threads:
        said = sorted(replica.result().stdout.split()[0] for replica in on_database(direct_url, race))
    assert said == ["Applied", "The"]
    assert locks(granted=True) == 0


def test_writes_retrieval_erasure_and_maintenance_work(pooled, start_service):
    service = start_service(pooled)
    api = service.client()
    write_history(api)
    with ThreadPoolExecutor(8) as threads:
        written = list(threads.map(lambda n: say(api, f"Crate {n} holds pears.", "porter"), range(40)))
    assert call(api, "GET", "/episodes?agent_id=porter")["total"] == len(set(written)) == 40
    assert call(api, "POST", "/erase", agent_id="porter")["episodes"] == 40
    assert api.settle()["failed"] == 0
    before = answers(api)

    service.cli("rebuild")
    assert service.cli("verify").stdout == "No differences.\n"
    assert answers(api) == before
    assert "Ghent" in before["guide", "Where do I live?"]["injection_prompt"]
    assert not re.search("PreparedStatement|SQLStatementName", service.logs())
