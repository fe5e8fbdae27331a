"""Erasing episodes, facts, users and agents."""

import pytest

from tests.support.facts import AGENT, intervals, listed, lives_in, objects, reread, say, send, state
from tests.support.service import eventually


def total(api, **filters):
    return send(api, "GET", "/episodes", 200, params=filters)["total"]


def test_a_fact_outlives_one_source_under_its_own_id_and_goes_with_the_last(api):
    sources = [say(api, f"Oboe practice, day {day}") for day in range(3)]
    fact = state(api, "I play the oboe.", source_episode_ids=sources[:1])
    for source in sources[1:]:
        state(api, "I play the oboe.", 200, source_episode_ids=[source])
    note = state(api, "It is a loud oboe.", relations=[{"type": "extends", "semantic_id": fact["semantic_id"]}])

    for count, source in enumerate(sources[:2], 1):
        receipt = send(api, "DELETE", f"/episodes/{source}", 200)
        assert (receipt["episodes"], receipt["semantic_memories"]) == (1, 0)
        left = reread(api, fact)
        assert (left["semantic_id"], left["source_episode_ids"]) == (fact["semantic_id"], sources[count:])
        assert reread(api, note) == note

    assert send(api, "DELETE", f"/episodes/{sources[2]}", 200)["semantic_memories"] == 1
    send(api, "GET", f"/semantic/{fact['semantic_id']}", 404)
    assert listed(api, mode="history") == [note | {"relations": []}]
    assert listed(api, known_at=fact["created_at"]) == []


def test_one_statement_with_two_sources_loses_only_the_erased_one(api):
    first, second = say(api, "one"), say(api, "two")
    fact = state(api, "Counts to two.", source_episode_ids=[first, second])
    send(api, "DELETE", f"/episodes/{first}", 200)

    assert (reread(api, fact)["source_episode_ids"], reread(api, fact)["evidence_count"]) == ([second], 1)
    state(api, "Counts to one.", 410, source_episode_ids=[first])


def test_erasing_the_fact_between_two_stays_joins_them(api):
    first = lives_in(api, "Tartu", "2019-01-01")
    between = lives_in(api, "Porto", "2022-01-01")
    second = lives_in(api, "Tartu", "2025-01-01")
    send(api, "DELETE", f"/semantic/{between['semantic_id']}", 200)

    assert intervals(api) == [("Tartu", "2019-01-01", "")]
    assert reread(api, second) == reread(api, first)


def test_erasing_what_superseded_a_fact_brings_it_back(api):
    old = state(api, "We deploy on Fridays.")
    episode = say(api, "Tuesdays from now on.")
    state(api, "We deploy on Tuesdays.", supersedes=[old["semantic_id"]], source_episode_ids=[episode])
    send(api, "DELETE", f"/episodes/{episode}", 200)

    assert listed(api, mode="history") == [old]


def test_erasure_follows_provenance_into_other_scopes(api):
    episode = say(api, "I am diabetic.")
    base = state(api, "Is diabetic.", scope="profile", source_episode_ids=[episode])
    state(api, "Avoid sweets.", scope="agent", relations=[{"type": "derives", "semantic_id": base["semantic_id"]}])

    assert send(api, "DELETE", f"/episodes/{episode}", 200)["semantic_memories"] == 2
    assert listed(api, mode="history") == []
    assert send(api, "GET", f"/agents/{AGENT}", 200)["total_episodes"] == 0


def test_an_erased_fact_is_not_derived_again(api):
    episode = say(api, "I live in Lisbon.", extract=True)
    api.consolidate(AGENT)
    (fact,) = listed(api)
    send(api, "DELETE", f"/semantic/{fact['semantic_id']}", 200)
    api.consolidate(AGENT)

    assert listed(api, mode="history") == []
    assert send(api, "GET", f"/episodes/{episode}", 200)["consolidated_into"] == []


def test_erasing_a_user_takes_all_that_they_wrote_and_nothing_else(api):
    scopes = ["user", "profile", "agent", "project"]
    theirs = [{"agent_id": f"a{n % 2}", "user_id": "ana", "scope": scopes[n % 4]} for n in range(257)]
    others = [{"agent_id": "a0", "user_id": "ana2", "scope": scope} for scope in scopes[:3]]
    episodes = [place | {"content": f"note {n}", "extract": False} for n, place in enumerate(theirs + others)]
    send(api, "POST", "/episodes/batch", 201, json={"episodes": episodes})
    lives_in(api, "Tartu", "2020-01-01", scope="agent", user_id="ana2")
    lives_in(api, "Porto", "2024-01-01", scope="agent", user_id="ana")

    receipt = send(api, "POST", "/erase", 202, json={"user_id": "ana"})

    assert (receipt["episodes"], receipt["semantic_memories"]) == (257, 1)
    assert (total(api, user_id="ana"), total(api), objects(api)) == (0, 3, ["Tartu"])
    api.settle(user_id="ana")
    assert send(api, "GET", f"/erasures/{receipt['erasure_id']}", 200) == receipt | {"status": "done"}
    tenant = "(SELECT tenant_id FROM tenants WHERE name = $1)"
    names = api.service.sql(f"SELECT DISTINCT user_id FROM writers WHERE tenant_id = {tenant}", api.tenant)
    assert [row["user_id"] for row in names] == ["ana2"]


def test_erasing_an_agent_ends_it_and_keeps_its_idempotency_keys(api):
    send(api, "POST", "/agents", 201, json={"agent_id": AGENT, "name": "Aide"})
    say(api, "hello", idempotency_key="k")
    say(api, "hello", agent_id="other")

    send(api, "POST", "/erase", 202, json={"agent_id": AGENT})

    assert [agent["agent_id"] for agent in send(api, "GET", "/agents", 200)["agents"]] == ["other"]
    send(api, "POST", "/episodes", 410, json={"agent_id": AGENT, "content": "hello", "idempotency_key": "k"})
    events = send(api, "GET", "/events", 200, params={"type": "episode_written"})["events"]
    assert [event["erased"] for event in events] == [True, False]


@pytest.mark.parametrize(
    "body", [b"", b"{}", b'{"user_id": ""}', b'{"agent_id": "aide", "user_id": ""}', b'{"user_id": null}']
)
def test_an_empty_request_erases_nothing(api, body):
    say(api, "hello")

    send(api, "POST", "/erase", 400, content=body)
    assert total(api) == 1


def test_a_null_id_does_not_widen_an_erasure(api):
    say(api, "hello", user_id="ana")

    send(api, "POST", "/erase", 400, json={"agent_id": AGENT, "user_id": None})
    assert total(api) == 1


def test_a_bound_admin_key_erases_only_its_own(api):
    for user in ("ana", "ben"):
        say(api, "hello", user_id=user)
    with api.with_key("admin", user_id="ana") as ana:
        send(ana, "POST", "/erase", 403, json={"user_id": "ben"})
        assert send(ana, "POST", "/erase", 202, json={"agent_id": AGENT})["episodes"] == 1

    assert total(api, user_id="ben") == 1


def test_episodes_past_the_retention_period_go_with_their_facts(start_service):
    with start_service({"REMNANT_RETENTION_DAYS": "1"}).client() as api:
        old, _ = say(api, "old"), say(api, "new")
        state(api, "Rests on the old one.", source_episode_ids=[old])
        api.service.sql("UPDATE episodes SET created_at = now() - interval '25 hours' WHERE raw_content = 'old'")
        api.service.kill("worker-1")  # it looks when it starts, and then only every few minutes

        eventually(lambda: total(api) == 1)
        send(api, "GET", f"/episodes/{old}", 404)
        assert listed(api, mode="history") == []


@pytest.mark.parametrize("stated_first", [True, False])
def test_a_fact_stays_superseded_while_its_successor_has_any_evidence(api, stated_first):
    old, one, other = state(api, "Uses Vim."), say(api, "Emacs now."), say(api, "Emacs again.")
    statements = [{"source_episode_ids": [one], "supersedes": [old["semantic_id"]]}, {"source_episode_ids": [other]}]
    for status, fields in zip((201, 200), statements[:: 1 if stated_first else -1], strict=True):
        new = state(api, "Uses Emacs.", status, **fields)
    send(api, "DELETE", f"/episodes/{one}", 200)

    assert [fact["semantic_id"] for fact in listed(api)] == [new["semantic_id"]]
    assert send(api, "GET", f"/semantic/{reread(api, old)['superseded_by']}", 200)["fact"] == "Uses Emacs."


@pytest.mark.parametrize("decision", ["retract", "archive"])
def test_erasing_one_writer_leaves_a_decision_about_a_shared_fact(api, decision):
    for user, status in (("ben", 201), ("ana", 200)):
        fact = state(api, "Deploys are on Fridays.", status, scope="project", user_id=user)
    if decision == "retract":
        send(api, "POST", "/semantic/batch", 201, json={"retract": [fact["semantic_id"]]})
    else:
        send(api, "PATCH", f"/semantic/{fact['semantic_id']}", 200, json={"active": False})

    send(api, "POST", "/erase", 202, json={"user_id": "ana"})
    assert (reread(api, fact)["active"], reread(api, fact)["user_id"]) == (False, "ben")
    send(api, "POST", "/erase", 202, json={"user_id": "ben"})
    tenant = "(SELECT tenant_id FROM tenants WHERE name = $1)"
    assert api.service.sql(f"SELECT 1 FROM statements WHERE tenant_id = {tenant}", api.tenant) == []
    assert [agent["agent_id"] for agent in send(api, "GET", "/agents", 200)["agents"]] == [AGENT]


def test_deriving_afresh_keeps_ids_decisions_and_the_reach_of_erasure(api):
    episodes = [say(api, f"I am allergic to {food}.", extract=True) for food in ("kiwi", "latex", "soy")]
    api.consolidate(AGENT)
    archived, retracted, kept = listed(api)
    send(api, "PATCH", f"/semantic/{archived['semantic_id']}", 200, json={"active": False})
    send(api, "POST", "/semantic/batch", 201, json={"retract": [retracted["semantic_id"]]})
    state(api, "Avoid tofu.", relations=[{"type": "derives", "semantic_id": kept["semantic_id"]}])
    before = listed(api, mode="history")

    api.service.cli("rebuild", "--derive", "--tenant", api.tenant)
    api.settle()

    assert listed(api, mode="history") == before
    send(api, "DELETE", f"/episodes/{episodes[2]}", 200)
    assert listed(api) == []
    api.settle()
    api.service.cli("verify", "--tenant", api.tenant)
