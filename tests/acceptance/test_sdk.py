"""Both clients against the real service."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from openai.types.chat import ChatCompletionMessage

import remnant
from tests.support.clients import KINDS, open_client
from tests.support.faulty_http import DROP, Reply, faulty_server

ANA = {"agent_id": "quill", "user_id": "ana"}
HOME = {"subject": "Ana", "predicate": "lives in", "cardinality": "one", **ANA}


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def client(api, kind):
    with open_client(kind, api.url, api.key) as client:
        yield client


def test_an_episode_becomes_a_fact_with_its_evidence_and_a_prompt(client):
    moment = datetime(2025, 1, 10, 9, tzinfo=timezone(timedelta(hours=-7)))
    receipt = client.episodes.write("I live in Lisbon.", occurred_at=moment, metadata={"n": 1}, **ANA)
    client.consolidate(**ANA)
    assert client.wait_until_settled(**ANA).failed == client.status().pending == 0

    episode = client.episodes.get(receipt.episode_id)
    assert (episode.occurred_at.isoformat(), episode.metadata) == (moment.isoformat(), {"n": 1})
    assert episode.processing["embed"].state == "done"
    assert client.episodes.list(consolidated=True, **ANA).episodes == [episode]
    (fact,) = client.facts.list(**ANA).memories
    assert client.facts.get(fact.semantic_id) == fact
    assert "Lisbon" in client.facts.explain(fact.semantic_id).sources[0].quotes[0]

    found = client.retrieve("Where do I live?", explain=True, **ANA)
    assert fact.fact in found.injection_prompt
    assert found.semantic_memories[0].semantic_id == fact.semantic_id
    assert found.episodes[0].explain["features"]
    edges = client.graph("quill", node=episode.episode_id, hops=1).edges
    assert (episode.episode_id, "compressed_into", fact.semantic_id) in [(e.source, e.type, e.target) for e in edges]
    assert [event.event_id for event in client.events(limit=1, **ANA).events] == [episode.episode_id]
    assert client.health().status == "ok"


def test_facts_are_stated_disputed_archived_and_retracted(client):
    tartu = client.facts.write("Ana lives in Tartu.", object="Tartu", valid_from=date(2024, 1, 1), **HOME)
    client.facts.write_batch([{"fact": "Ana lives in Porto.", "object": "Porto", "valid_from": "2024-01-01", **HOME}])
    (conflict,) = client.conflicts.list(**ANA).conflicts
    assert tartu.semantic_id in [fact.semantic_id for fact in conflict.memories]
    assert client.facts.explain(tartu.semantic_id).conflicts[0].conflict_id == conflict.conflict_id
    assert client.conflicts.resolve(conflict.conflict_id, winner_id=tartu.semantic_id).status == "resolved"
    assert client.facts.archive(tartu.semantic_id).status == "archived"
    assert client.facts.restore(tartu.semantic_id).active
    assert client.facts.reinforce(tartu.semantic_id).active

    episode_id = client.episodes.write("Noted.", extract=False, **ANA).episode_id
    assert client.episodes.mark_consolidated(episode_id, [tartu.semantic_id]).consolidated
    assert not client.facts.write_batch(retract=[tartu.semantic_id]).retracted[0].active
    assert client.facts.list(**ANA).total == 0
    assert [fact.object for fact in client.facts.list(as_of=datetime(2024, 6, 1, tzinfo=UTC)).memories] == ["Tartu"]


def test_an_agent_is_found_by_any_id(client):
    for agent_id in ("team/bot", "..", "a b?c#d"):
        made = client.agents.create("Quill", description="Sells tickets.", agent_id=agent_id)
        assert client.agents.get(agent_id) == made
    assert client.agents.list(limit=1).total == 3


def test_each_kind_of_erasure_gives_a_receipt(client):
    episodes = [{"content": "Hello.", "agent_id": "quill", "user_id": user} for user in ("ana", "ana", "bo", "cy")]
    first, *_ = client.episodes.write_batch(episodes).episodes
    assert client.facts.erase(client.facts.write("Ana rows.", **ANA).semantic_id).semantic_memories == 1
    assert client.episodes.erase(first.episode_id).episodes == 1
    assert client.erasures.erase_user("ana").episodes == 1
    receipt = client.erasures.erase_agent("quill")
    client.wait_until_settled()
    assert (receipt.episodes, client.erasures.get(receipt.erasure_id).status) == (2, "done")
    with pytest.raises(remnant.NotFoundError):
        client.episodes.get(first.episode_id)


def test_the_openai_packages_own_messages_are_taken(client):
    messages = [{"role": "user", "content": "Hello \ud83e"}, ChatCompletionMessage(role="assistant", content="Hi.")]
    receipt = client.episodes.write(messages=messages, **ANA)
    assert client.episodes.get(receipt.episode_id).raw_content == "user: Hello \ufffd\nassistant: Hi."


def test_a_refusal_says_what_to_mend(client):
    with pytest.raises(remnant.InvalidRequestError, match="userid") as raised:
        client.episodes.write_batch(
            [{"content": "Fine.", **ANA}, {"content": "Hello.", "agent_id": "a", "userid": "b"}]
        )
    assert [item.index for item in raised.value.errors] == [1]
    assert raised.value.request_id


@pytest.mark.parametrize(
    ("send", "event"),
    [
        (lambda client: client.episodes.write("Hello.", **ANA), "episode_written"),
        (lambda client: client.episodes.write_batch([{"content": "Hello.", **ANA}]), "episode_written"),
        (lambda client: client.facts.write("Ana rows.", **ANA), "fact_asserted"),
        (lambda client: client.facts.write_batch([{"fact": "Ana rows.", **ANA}]), "fact_asserted"),
    ],
    ids=["episode", "episodes", "fact", "facts"],
)
def test_a_write_whose_answer_is_lost_on_the_way_is_stored_once(api, kind, send, event):
    loss = DROP if kind == "sync" else Reply(504, b"Gateway Timeout")
    with faulty_server(loss, upstream=api.url) as proxy, open_client(kind, proxy.url, api.key) as client:
        send(client)
    assert len(proxy.seen) == 2
    assert api.get("/events", params={"type": event}).json()["total"] == 1


def test_an_agent_is_changed_in_part(client):
    client.agents.create("Quill", description="Books ferries.", agent_id="a/b")
    changed = client.agents.update("a/b", decay={"half_life_days": 7})
    assert (changed.name, changed.description, changed.decay["half_life_days"]) == ("Quill", "Books ferries.", 7)
    with pytest.raises(remnant.NotFoundError):
        client.agents.update("nobody", name="Nobody")
