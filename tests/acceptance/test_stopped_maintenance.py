"""Maintenance on a stopped service: another embedding model, lost vectors, and a move to Neo4j."""

import re
import shutil

import pytest

from remnant_cli.stack.folder import DataFolder
from tests.support.history import call, write_history
from tests.support.neo4j import shared_neo4j
from tests.support.word_models import word_models


@pytest.fixture(scope="module")
def models():
    with word_models() as models:
        yield models


@pytest.fixture(scope="module")
def api(start_module_service):
    api = start_module_service().client()
    write_history(api)
    return api


def settings(models, name):
    llm = {"REMNANT_LLM_URL": models.url, "REMNANT_LLM_MODEL": "any"}
    return {"REMNANT_EMBEDDING_URL": models.url, "REMNANT_EMBEDDING_MODEL": name, **llm}


def test_a_new_model_of_any_size_is_refused_until_all_is_re_embedded_with_no_llm_call(api, models):
    service, facts = api.service, call(api, "GET", "/semantic?mode=history")
    early = service.cli("rebuild", "--re-embed", env=settings(models, "words-384"), check=False)
    assert "Stop the service" in early.stderr
    service.stop()
    absent = service.cli("rebuild", "--re-embed", env=settings(models, "misspelt"), check=False)
    assert "status 404" in absent.stderr

    for name in ("words-384", "words-48"):
        service.env |= settings(models, name)
        service.launch()
        assert service.process.wait(300) != 0
        refusal = re.search(f"^error: .*all-MiniLM-L6-v2.*{name}.*`remnant (.*?)`", service.output(), re.MULTILINE)
        assert refusal, service.output()
    service.cli(*refusal[1].split())
    service.start()

    assert set(models.paths) == {"/embeddings"}
    assert call(api, "GET", "/status")["pending"] == 0
    assert call(api, "GET", "/semantic?mode=history") == facts
    assert [row[0] for row in service.sql("SELECT DISTINCT model FROM embeddings")] == ["words-48"]
    answer = call(api, "POST", "/retrieve", agent_id="guide", query="What is my tortoise called?")
    assert ("Biscotti" in answer["injection_prompt"], answer["degraded"]) == (True, [])


def test_with_no_worker_a_rebuild_itself_fills_empty_vectors_and_neo4j_and_calls_no_model(api, models):
    service, neo4j = api.service, shared_neo4j()
    episodes = {episode["episode_id"] for episode in call(api, "GET", "/episodes?session_id=s")["episodes"]}
    service.stop()
    shutil.rmtree(DataFolder(service.data_dir).vectors)
    models.paths.clear()

    service.cli("rebuild", env=neo4j.env)

    verified = service.cli("verify", env=neo4j.env)
    assert (verified.stdout, "pending" in verified.stderr) == ("No differences.\n", False)
    assert neo4j.nodes_among(episodes) == episodes
    assert models.paths == []
