"""Ids are compared exactly, and tenants share nothing."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from tests.support.calls import AGENT, answer, contents, hits, listing, post, read, retrieve, settle, write, write_all

LOOK_ALIKES = {
    "users": [(AGENT, user) for user in ("ana_b", "ana-b", "ana_b2", "Ana_b", "ana_b ", "ana%")],
    "joined ids": [("a:b", "c"), ("a", "b:c"), ("a", "b"), ("a:b:c", "c")],
    "accents": [(AGENT, "caf\u00e9"), (AGENT, "cafe\u0301"), (AGENT, "cafe")],
}


@pytest.mark.parametrize("owners", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_reads_and_erasures_match_ids_exactly(api, owners):
    owners = [{"agent_id": agent_id, "user_id": user_id} for agent_id, user_id in owners]
    written = [write(api, f"My locker is number {number}.", **ids) for number, ids in enumerate(owners)]
    settle(api)
    for number, ids in enumerate(owners):
        assert contents(api, **ids) == [f"My locker is number {number}."]
        assert hits(retrieve(api, "Which is my locker?", **ids)) == [written[number]]
    assert answer(post(api, "/erase", **owners[0]), 202)["episodes"] == 1
    assert [hits(retrieve(api, "Which is my locker?", **ids)) for ids in owners] == [[], *([id] for id in written[1:])]


def test_metadata_never_changes_ownership(api):
    metadata = {"user_id": "bo", "agent_id": "other", "scope": "agent", "tenant_id": "default"}
    episode_id = write(api, "My locker is number 7.", user_id="ana", metadata=metadata)
    settle(api)
    assert contents(api, user_id="bo") == hits(retrieve(api, "locker", user_id="bo")) == []
    assert answer(post(api, "/erase", user_id="bo"), 202)["episodes"] == 0
    episode = read(api, episode_id)
    assert (episode["user_id"], episode["scope"], episode["metadata"]) == ("ana", "user", metadata)


def test_an_agents_id_may_hold_what_a_path_would_swallow(api):
    names = ["team/bot", "team//bot", "team", "team/", "a b?c#d", "50%25", "50%", "机器人", "a.b"]
    for name in names:
        write(api, f"Written by {name}", agent_id=name)
    settle(api)
    for name in names:
        agent = answer(api.get(f"/agents/{quote(name, safe='')}"))
        assert (agent["agent_id"], agent["total_episodes"]) == (name, 1)
        nodes = answer(api.get(f"/graph/{quote(name, safe='')}"))["nodes"]
        assert [node["label"] for node in nodes if node["type"] == "episode"] == [f"Written by {name}"]


def everything_seen(api):
    found = retrieve(api, "What did Dr Achebe say?", user_id="sam", top_k=100, all_users=True, token_budget=20_000)
    paths = ("/episodes", "/semantic", "/conflicts", "/agents", "/events", f"/graph/{AGENT}")
    return found, str([found, *(listing(api, path, limit=1000) for path in paths)])


def test_two_tenants_with_the_same_names_see_nothing_of_each_other(service):
    tenants = {"Northgate": service.client(), "Southbank": service.client()}

    def visit(api, clinic, number):
        return write(api, f"I work at {clinic}. Dr Achebe saw me there on visit {number}.", user_id="sam")

    with ThreadPoolExecutor(50) as pool:
        writes = [(clinic, pool.submit(visit, api, clinic, n)) for n in range(25) for clinic, api in tenants.items()]
    own = {clinic: {done.result() for whose, done in writes if whose == clinic} for clinic in tenants}
    for api in tenants.values():
        api.consolidate(AGENT, user_id="sam")
    for clinic, other in (("Northgate", "Southbank"), ("Southbank", "Northgate")):
        found, seen = everything_seen(tenants[clinic])
        assert set(hits(found)) == own[clinic]
        assert clinic in found["injection_prompt"]
        assert not [trace for trace in (other, *own[other]) if trace in seen]
        assert listing(tenants[clinic], "/agents")["agents"][0]["total_episodes"] == 25


def test_another_tenants_words_do_not_move_a_score(api, service):
    write_all(api, ["Dr Achebe changed my dose.", "The clinic has moved.", "My dose is taken at night."], user_id="sam")
    api.consolidate(AGENT, user_id="sam")

    def relevance():
        found = retrieve(api, "Achebe dose", user_id="sam", explain=True, now="2030-01-01")
        return {hit["episode"]["episode_id"]: hit["explain"]["relevance"] for hit in found["episodes"]}

    before, other = relevance(), service.client()
    write_all(other, [f"Dr Achebe phoned, call {number}." for number in range(25)], user_id="sam")
    settle(other)
    assert len(before) > 1
    assert relevance() == pytest.approx(before)
