"""With no LLM: episodes go in, a fact changes, and the prompt follows, unasked and whatever befalls Valkey."""

import asyncio
import os
import signal

import asyncpg

from tests.support.calls import AGENT, answer, hits, listing, read, retrieve, settle, write
from tests.support.faulty_http import closed_port
from tests.support.service import eventually


def tell_of_a_move(api):
    return (
        write(api, "I live in Lisbon.", occurred_at="2025-01-10T09:00:00Z"),
        write(api, "I moved to Ghent.", occurred_at="2025-08-10T09:00:00Z"),
    )


def check_the_move(api, episode_ids):
    (ghent,) = listing(api, "/semantic", agent_id=AGENT)["memories"]
    (lisbon,) = (fact for fact in listing(api, "/semantic", mode="history")["memories"] if not fact["active"])
    assert "Ghent" in ghent["fact"]
    assert "Lisbon" in lisbon["fact"]
    assert (lisbon["status"], lisbon["superseded_by"]) == ("superseded", ghent["semantic_id"])
    assert lisbon["valid_until"] == ghent["valid_from"] == "2025-08-10T09:00:00Z"
    assert ghent["authority"] == "derived"
    for episode_id, fact in zip(episode_ids, (lisbon, ghent), strict=True):
        episode = read(api, episode_id)
        assert episode["consolidated"]
        assert fact["semantic_id"] in episode["consolidated_into"]
    found = retrieve(api, "Where do I live?")
    assert [fact["semantic_id"] for fact in found["semantic_memories"]] == [ghent["semantic_id"]]
    assert ghent["fact"] in found["injection_prompt"]
    assert {hit["retrieval_source"] for hit in found["episodes"]} <= {"qdrant", "graph"}
    assert episode_ids[1] in hits(found)
    return ghent["semantic_id"], lisbon["semantic_id"], found["injection_prompt"]


def test_consolidation_runs_unasked(api):
    episode_ids = tell_of_a_move(api)
    eventually(lambda: listing(api, consolidated=True)["total"] == 2)
    settle(api)
    check_the_move(api, episode_ids)


def test_a_move_supersedes_the_old_home_and_outlasts_a_restart_and_the_loss_of_valkey(start_service):
    service = start_service({"REMNANT_CONSOLIDATE_AFTER_SECONDS": "3600"})
    api = service.client()
    episode_ids = tell_of_a_move(api)
    settle(api)
    assert listing(api, "/semantic")["total"] == 0
    api.consolidate(AGENT)
    before = check_the_move(api, episode_ids)

    def check_that_work_goes_on():
        other = service.client()
        written = tell_of_a_move(other)
        other.consolidate(AGENT)
        check_the_move(other, written)
        health = answer(api.get(f"{api.url}/health"))
        assert (health["status"], health["redis"]) == ("degraded", "down")

    valkey = service.pids()["valkey"]
    os.kill(valkey, signal.SIGSTOP)
    try:
        check_that_work_goes_on()
    finally:
        os.kill(valkey, signal.SIGCONT)

    with closed_port() as url:
        service.restart({"REMNANT_REDIS_URL": url.replace("http", "redis")})
        assert check_the_move(api, episode_ids) == before
        check_that_work_goes_on()


async def test_a_write_during_its_streams_job_and_one_just_after_need_no_further_write(api):
    def embedded(episode_id):
        return read(api, episode_id)["processing"]["embed"]["state"] == "done"

    def job_is_held():
        return api.service.sql("SELECT FROM pg_locks WHERE relation = 'embeddings'::regclass AND NOT granted")

    holder = await asyncpg.connect(api.service.database_url)
    try:
        # The job reads its events and then stops at this lock, so the second write is certain to come during it.
        await holder.execute("BEGIN; LOCK TABLE embeddings IN EXCLUSIVE MODE")
        first = write(api, "The ferry leaves at nine.")
        await asyncio.to_thread(eventually, job_is_held)
        during = write(api, "The tickets are in the drawer.")
        assert not embedded(first)
    finally:
        await holder.close()
    eventually(lambda: embedded(during))
    after = write(api, "The harbour is closed on Sundays.")
    eventually(lambda: listing(api, consolidated=True)["total"] == 3)
    settle(api)
    edges = listing(api, f"/graph/{AGENT}", edge_types="followed_by")["edges"]
    assert {(edge["from"], edge["to"]) for edge in edges} == {(first, during), (during, after)}
    best = retrieve(api, "When is the harbour closed?")["episodes"][0]
    assert (best["episode"]["episode_id"], best["retrieval_source"]) == (after, "qdrant")
