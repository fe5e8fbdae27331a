"""Retrieval on services of its own: with other models, with the workers behind, and with stores down."""

import json
import os
import subprocess
from contextlib import contextmanager

import httpx
import psutil
import pytest

from remnant_cli.stack.folder import DataFolder
from remnant_core.retrieval.ranking import DEFAULT_FILE
from tests.support.calls import answer, hits, retrieve, settle, state, write, write_all
from tests.support.faulty_http import Reply, faulty_server
from tests.support.service import REMNANT, eventually, free_port
from tests.support.toy_reranker import write_toy_reranker
from tests.support.word_models import word_models


@pytest.fixture(scope="module")
def own_service(start_module_service, tmp_path_factory):
    return start_module_service({"REMNANT_RERANKER_MODEL": str(write_toy_reranker(tmp_path_factory.mktemp("toy")))})


@pytest.fixture
def api(own_service):
    return own_service.client()


@contextmanager
def worker_paused(service):
    worker = psutil.Process(service.pids()["worker-1"])
    worker.suspend()
    try:
        yield
    finally:
        worker.resume()


@contextmanager
def second_api(api, log=subprocess.DEVNULL, **settings):
    """Another API process on the same Postgres, with some settings changed, and a client for it."""
    port = free_port()
    changed = {f"REMNANT_{name.upper()}": value for name, value in {**settings, "port": str(port)}.items()}
    env = os.environ | DataFolder(api.service.data_dir).published() | changed
    with (
        subprocess.Popen([*REMNANT, "api"], env=env, stderr=log) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1", headers=api.headers, trust_env=False, timeout=60
        ) as client,
    ):

        def serving():
            try:
                return client.get("/ping").is_success
            except httpx.TransportError:
                assert process.poll() is None
                return False

        try:
            eventually(serving)
            yield client
        finally:
            process.terminate()


def test_a_caller_reads_its_own_write_once_it_is_indexed(api):
    written = write(api, "The spare key is under the third flowerpot.")
    found = retrieve(api, "spare key", wait_ms=60_000)
    assert (hits(found), found["episodes"][0]["retrieval_source"], found["pending"]) == ([written], "qdrant", 0)


def test_what_is_not_indexed_yet_is_searched_in_the_log(api):
    indexed = write(api, "The dog's vet is on Mill Lane.")
    old = state(api, "The gate code is 1234.")
    settle(api)
    with worker_paused(api.service):
        puppy, _ = write_all(api, ["Our puppy chewed through the sofa.", "The tax return is filed."])
        write(api, "Another user's dog ate a chair.", user_id="ben")
        state(api, "The gate code is 9876.", supersedes=[old["semantic_id"]])
        found = retrieve(api, "What furniture did the dog destroy?", wait_ms=20)
        sources = {hit["episode"]["episode_id"]: hit["retrieval_source"] for hit in found["episodes"]}
        assert (sources[puppy], sources[indexed], len(sources)) == ("log", "qdrant", 3)
        assert (found["pending"], found["degraded"]) == (2, [])
        assert "sofa" in found["injection_prompt"]
        prompt = retrieve(api, "gate code", wait_ms=0)["injection_prompt"]
        assert ("9876" in prompt, "1234" in prompt) == (True, False)


def test_past_the_newest_200_the_answer_says_backlog_and_live_writes_come_before_a_backfill(api):
    with worker_paused(api.service):
        live = write(api, "My locker is number 41.")
        old = write_all(
            api, [f"Entry {n}." for n in range(205)], priority="bulk", occurred_at="2020-01-01", extract=False
        )
        found = retrieve(api, "locker", wait_ms=0)
        assert (hits(found)[0], found["pending"], found["degraded"]) == (live, 200, ["backlog"])
        assert hits(retrieve(api, "Entry 150", wait_ms=0))[0] == old[150]
    settle(api)
    assert retrieve(api, "locker")["degraded"] == []


def test_an_erased_episode_is_hidden_while_its_vector_is_still_there(api):
    secret = write(api, "My therapist is Ysolde Marrack.")
    api.consolidate("quill")
    assert "Ysolde" in retrieve(api, "therapist")["injection_prompt"]
    with worker_paused(api.service):
        assert api.delete(f"/episodes/{secret}").is_success
        assert "Ysolde" not in str(retrieve(api, "therapist", wait_ms=0))


def test_with_qdrant_and_the_graph_down_postgres_answers_alone(api):
    puppy, *_ = write_all(api, ["Our puppy chewed through the sofa.", "The tax return is filed."], extract=False)
    state(api, "The user is allergic to kiwi.")
    settle(api)
    nowhere = f"127.0.0.1:{free_port()}"
    with second_api(api, qdrant_url=f"http://{nowhere}", neo4j_url=f"bolt://{nowhere}", neo4j_password="x") as cut_off:
        found = retrieve(cut_off, "What furniture did the dog destroy?")
        assert (hits(found)[0], found["episodes"][0]["retrieval_source"]) == (puppy, "log")
        assert found["degraded"] == ["qdrant", "graph"]
        assert "kiwi" in retrieve(cut_off, "Which food allergies do I have?")["injection_prompt"]


def test_a_cross_encoder_reorders_only_the_requests_that_ask_for_it(api):
    apt, long = write_all(api, ["My boat is named Pilchard.", "The tax return is filed at last. " * 12], extract=False)
    settle(api)
    assert hits(retrieve(api, "boat")) == [apt, long]
    found = retrieve(api, "boat", strategy="cross_encoder", explain=True)
    assert hits(found) == [long, apt]
    assert found["episodes"][0]["explain"]["features"]["cross_encoder"] == 100


def test_a_ranking_file_sets_the_weights_and_a_misspelt_feature_is_named_in_the_log(api, tmp_path):
    apt, long = write_all(api, ["My boat is named Pilchard.", "The tax return is filed at last. " * 12], extract=False)
    settle(api)
    ranking, log = tmp_path / "ranking.json", tmp_path / "log"
    ranking.write_text(json.dumps(json.loads(DEFAULT_FILE.read_text()) | {"episodes": {"substance": 1, "dence": 9}}))
    with log.open("w") as output, second_api(api, output, ranking_file=str(ranking)) as other:
        assert hits(retrieve(other, "boat")) == [long, apt]
    assert "dence" in log.read_text()


def test_an_endpoint_that_is_busy_and_rejects_dimensions_works_and_its_outage_leaves_keywords(start_service):
    busy = Reply(429, {"error": {"message": "slow down"}}, {"Retry-After": "0.05"})
    rejection = Reply(400, {"error": {"message": "dimensions is not supported"}})
    with word_models() as models, faulty_server(busy, rejection, upstream=models.url) as endpoint:
        settings = {"URL": endpoint.url, "MODEL": "words-64", "DIMENSIONS": "48"}
        env = {f"REMNANT_EMBEDDING_{name}": value for name, value in settings.items()}
        api = start_service(env | {"OPENAI_API_KEY": "sk-not-for-this"}).client()
        boat, _ = write_all(api, ["My boat is named Pilchard.", "The tax return is filed."], extract=False)
        settle(api)
        assert [seen.body.get("dimensions") for seen in endpoint.seen[:4]] == [48, 48, None, None]
        assert "sk-not-for-this" not in str(endpoint.seen)
        found = retrieve(api, "What is my boat named?")
        assert (hits(found)[0], found["degraded"]) == (boat, [])
        endpoint.script += [Reply(503, {}, {"Retry-After": "0.01"})] * 2
        found = retrieve(api, "Pilchard")
        assert (hits(found)[0], found["degraded"]) == (boat, ["embedder"])
        assert "Pilchard" in found["injection_prompt"]
        assert answer(api.get("/status"))["failed"] == 0
