"""`remnant rebuild`, `verify` and `reclaim`, and a killed vector store, on a service that goes on serving."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from uuid import UUID, uuid4

import pytest
import redis

from remnant_core.stores.vectors import open_vectors
from tests.support.history import answers, call, say, write_history
from tests.support.points import point
from tests.support.postgres import on_database
from tests.support.service import eventually

TABLES = "writers, agent_descriptions, episodes, statements, provenance, facts, conflicts, mentions, edges"


@pytest.fixture(scope="module")
def service(start_module_service):
    return start_module_service()


def on_vectors(service, work):
    async def run():
        vectors = open_vectors(service.settings)
        try:
            return await work(vectors)
        finally:
            await vectors.close()

    return asyncio.run(run())


def tamper(service, statement):
    """What only the database's owner can do."""
    script = (
        f"ALTER TABLE events DISABLE TRIGGER immutable; {statement}; ALTER TABLE events ENABLE ALWAYS TRIGGER immutable"
    )
    on_database(service.database_url, lambda database: database.execute(script))


def differences(api):
    result = api.service.cli("verify", "--tenant", api.tenant, check=False)
    assert result.returncode == 1, result.stdout + result.stderr
    return result.stdout


def stream_of(service, event_id):
    return service.sql("SELECT stream_id FROM events WHERE event_id = $1", event_id)[0][0]


@contextmanager
def traffic(api):
    """Writes, backfills, erases and retrieves until the block ends. Any failed request fails the test."""
    stop = threading.Event()

    def run():
        count = 0
        while not stop.wait(0.02):
            count += 1
            town = ("Porto", "Oslo", "Ghent")[count % 3]
            written = say(api, f"I live in {town}.", session_id="s", occurred_at=f"20{count * 7 % 25:02}-03-01")
            if count % 3 == 0:
                call(api, "DELETE", f"/episodes/{written}")
                assert call(api, "POST", "/retrieve", agent_id="guide", query="Where do I live?")["episodes"]
        return count

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        try:
            yield
        finally:
            stop.set()
        assert running.result() > 3


def test_with_every_projection_wiped_a_rebuild_gives_the_same_ids_and_answers(api, service):
    write_history(api)
    said_by_models = "SELECT (SELECT count(*) FROM events), ARRAY(SELECT xmin::text FROM embeddings ORDER BY 1)"
    before, recorded = answers(api), service.sql(said_by_models)
    assert "Ghent" in before["guide", "Where do I live?"]["injection_prompt"]

    service.sql(f"TRUNCATE {TABLES}")
    service.sql("DELETE FROM checkpoints WHERE stage = 'link'")
    on_vectors(service, lambda vectors: vectors.drop())
    assert call(api, "GET", "/episodes")["total"] == 0
    result = service.cli("rebuild")

    assert call(api, "GET", "/status")["pending"] == 0
    assert answers(api) == before
    assert service.sql(said_by_models) == recorded
    assert re.search(r"Replaying the log into the tables: (\d+)/\1 streams", result.stderr)


def test_verify_names_each_wrong_projection_and_a_rebuild_of_the_agent_mends_them(api, service):
    first, second, third, _ = write_history(api)
    stray = point(stream_id=stream_of(service, first), dense=[1.0] * 384)
    on_vectors(service, lambda vectors: vectors.delete([UUID(first)]))
    on_vectors(service, lambda vectors: vectors.upsert([stray]))
    service.sql("DELETE FROM edges WHERE source_id = $1 AND type = 'followed_by'", second)
    service.sql("INSERT INTO edges VALUES ($1, 'mentions', $2, $3)", uuid4(), first, stray.stream_id)
    service.sql("UPDATE episodes SET raw_content = 'I moved to Narnia.' WHERE episode_id = $1", third)
    (conflict,) = call(api, "GET", "/conflicts?agent_id=clerk")["conflicts"]
    service.sql("DELETE FROM conflicts WHERE conflict_id = $1", conflict["conflict_id"])

    found = differences(api)

    assert f"vectors: missing vector for {first}" in found
    assert f"vectors: vector of nothing in the log for {stray.item_id}" in found
    assert f"graph: the followed_by edge from {second} to {third} is missing" in found
    assert f"to {first} is not in the log" in found
    assert f"tables: the row {third} of episodes differs in raw_content" in found
    assert "Narnia" not in found

    service.cli("rebuild", "--tenant", api.tenant, "--agent", "guide")

    other_agents, verdict = differences(api).splitlines()
    assert other_agents.startswith(f"tables: the row {conflict['conflict_id']} of conflicts is missing")
    assert verdict == "Differences: 1 in the tables. `remnant rebuild` mends them."


def test_damage_to_the_log_is_named_and_stops_a_rebuild_which_then_resumes(api, service):
    ids = [say(api, f"Note {number}.", extract=False) for number in range(3)]
    say(api, "Another stream.", user_id="other")
    api.settle()
    altered, rewritten, lost = ids
    tamper(service, f"UPDATE events SET recorded_at = recorded_at - interval '1 day' WHERE event_id = '{altered}'")
    service.sql("UPDATE payloads SET body = replace(body::text, 'Note', 'Nope')::json WHERE event_id = $1", rewritten)
    service.sql("DELETE FROM payloads WHERE event_id = $1", lost)
    tamper(service, f"UPDATE streams SET position = position + 1 WHERE stream_id = '{stream_of(service, lost)}'")

    found = differences(api)
    assert f"log: event {altered} at position 1 was altered" in found
    assert re.search(f"log: the payload of event {rewritten} .* was altered", found)
    assert re.search(f"log: the payload of event {lost} .* is missing, and no tombstone names it", found)
    assert re.search(r"log: the event at position \d+ is missing", found)

    stopped = service.cli("rebuild", "--tenant", api.tenant, check=False)
    assert stopped.returncode == 1
    assert f"error: The rebuild stopped. The log of stream {stream_of(service, lost)} is damaged" in stopped.stderr
    assert call(api, "GET", "/status?agent_id=guide")["pending"] > 0

    resumed = service.cli("rebuild", "--tenant", api.tenant, "--despite-damage")
    assert "Resuming" in resumed.stderr
    assert call(api, "GET", "/status")["pending"] == 0


def test_a_busy_service_keeps_serving_through_a_rebuild_and_its_lag_is_no_difference(api, service):
    with traffic(api):
        service.cli("rebuild", "--tenant", api.tenant)
        assert service.cli("verify", "--tenant", api.tenant).stdout == "No differences.\n"


def test_deriving_afresh_replaces_derived_facts_and_keeps_callers_own(api, service):
    write_history(api)

    def facts(query=""):
        listed = call(api, "GET", f"/semantic?agent_id=guide{query}")["memories"]
        return {(fact["fact"], fact["authority"]): fact["semantic_id"] for fact in listed}

    before = facts()
    (moment,) = service.sql("SELECT extract(epoch FROM clock_timestamp())::float8")[0]
    service.cli("rebuild", "--derive", "--tenant", api.tenant)
    api.settle()
    after = facts()

    assert after == before
    assert {key[1] for key in after} == {"derived", "agent"}
    events = call(api, "GET", "/events?limit=1000")["events"]
    types = [event["type"] for event in events]
    assert "fact_asserted" in types[types.index("facts_withdrawn") :]
    assert facts(f"&known_at={moment}") == before


def test_killing_the_vector_store_loses_no_write_and_undoes_no_erasure(api, service):
    erased = say(api, "My locker code is a secret.", extract=False)
    api.settle()
    flushed = "SELECT live_flushed > 0 FROM checkpoints WHERE stream_id = $1 AND stage = 'embed'"
    stream_id = stream_of(service, erased)
    eventually(lambda: service.sql(flushed, stream_id)[0][0])
    call(api, "DELETE", f"/episodes/{erased}")
    indexed = [say(api, f"Bike tag ZX-{number}.", extract=False) for number in range(20)]
    api.settle()

    service.kill("edge")
    meanwhile = [say(api, f"Boat tag QY-{number}.", extract=False) for number in range(5)]
    api.settle()

    stored = on_vectors(service, lambda vectors: vectors.stored(stream_id))
    assert sorted(str(each.item_id) for each in stored) == sorted(indexed + meanwhile)
    answer = call(api, "POST", "/retrieve", agent_id="guide", query="ZX-17")
    assert (answer["episodes"][0]["episode"]["episode_id"], answer["degraded"]) == (indexed[17], [])


def test_an_erased_name_is_in_no_file_after_a_rebuild_and_a_reclaim(api, service):
    def holders():
        found = []
        for path in service.data_dir.rglob("*"):
            with suppress(FileNotFoundError):
                # Without their first letters, so that case-folded copies are found too.
                if path.is_file() and (b"solde" in (data := path.read_bytes()) or b"arrack" in data):
                    found.append(path)
        return found

    secrets = [say(api, "My therapist is Ysolde Marrack.") for _ in range(2)]
    say(api, "I play the oboe.")
    api.consolidate("guide")
    assert "Ysolde" in str(call(api, "GET", "/semantic?agent_id=guide"))
    assert "Ysolde" in call(api, "POST", "/retrieve", agent_id="guide", query="Ysolde Marrack")["injection_prompt"]
    service.sql("ANALYZE")
    service.sql("CHECKPOINT")

    for episode_id in secrets:
        call(api, "DELETE", f"/episodes/{episode_id}")
    service.cli("rebuild", "--tenant", api.tenant)
    assert holders()
    assert service.cli("reclaim").stdout == "Reclaimed.\n"

    assert holders() == []
    assert "ysolde" not in service.logs().lower()
    with redis.Redis.from_url(service.settings.redis_url.get_secret_value()) as valkey:
        assert not any(b"Ysolde" in key + (valkey.dump(key) or b"") for key in valkey.scan_iter())
    stream_id = stream_of(service, secrets[0])
    stored = on_vectors(service, lambda vectors: vectors.stored(stream_id))
    assert not {str(each.item_id) for each in stored} & set(secrets)
    prompt = call(api, "POST", "/retrieve", agent_id="guide", query="my therapist and my oboe")["injection_prompt"]
    assert ("oboe" in prompt, "Ysolde" in prompt) == (True, False)


def test_an_unknown_tenant_is_refused(service):
    result = service.cli("verify", "--tenant", "nobody", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "no tenant named 'nobody'" in result.stderr
