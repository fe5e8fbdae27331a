"""Who sees a memory: by its scope, and by what a key is bound to."""

import httpx
import pytest

from tests.support.calls import (
    AGENT,
    answer,
    contents,
    listing,
    post,
    read,
    refusal,
    retrieve,
    settle,
    state,
    try_write,
    write,
)

IDS = {
    "agent_id": AGENT,
    "user_id": "ana",
    "session_id": "s1",
    "project_id": "p1",
    "task_id": "t1",
    "document_id": "d1",
}
SEEN_BY = {
    "user": {"agent_id", "user_id"},
    "session": {"agent_id", "user_id", "session_id"},
    "profile": {"user_id"},
    "agent": {"agent_id"},
    "project": {"project_id"},
    "task": {"task_id"},
    "document": {"document_id"},
}
SHARED = {scope for scope, ids in SEEN_BY.items() if "user_id" not in ids}
QUERY = "Where is the spare key?"


@pytest.fixture(scope="module")
def furnished(service):
    """An episode and a fact in every scope."""
    api = service.client()
    for scope in SEEN_BY:
        write(api, f"The spare key is in the {scope} drawer.", scope=scope, extract=False, **IDS)
        state(api, f"A spare key hangs on the {scope} hook.", scope=scope, **IDS)
    settle(api)
    return api


def scopes_found(api, **ids):
    found = retrieve(api, QUERY, **ids)
    scopes = {hit["episode"]["scope"] for hit in found["episodes"]}
    assert {fact["scope"] for fact in found["semantic_memories"]} == scopes
    assert not [scope for scope in set(SEEN_BY) - scopes if f"the {scope} " in found["injection_prompt"]]
    return scopes


def test_retrieval_covers_every_scope_that_the_ids_match(furnished):
    assert scopes_found(furnished, **IDS) == set(SEEN_BY)
    assert scopes_found(furnished, user_id="ana") == {"user", "profile", "agent"}


@pytest.mark.parametrize("changed", IDS)
def test_one_other_id_hides_exactly_the_scopes_that_go_by_it(furnished, changed):
    expected = {scope for scope, ids in SEEN_BY.items() if changed not in ids}
    assert scopes_found(furnished, **{**IDS, changed: "another"}) == expected


def test_other_users_memories_come_only_when_asked_for(furnished):
    assert scopes_found(furnished, user_id="bo") == {"agent"}
    assert "user" in scopes_found(furnished, user_id="bo", all_users=True)
    assert "user" not in scopes_found(furnished, agent_id="another", user_id="bo", all_users=True)


def test_a_key_bound_to_a_user_reads_the_shared_scopes_and_no_other_user(furnished):
    bo = furnished.with_key("read", user_id="bo")
    assert scopes_found(bo, **{**IDS, "user_id": None}) == SHARED
    assert {episode["scope"] for episode in listing(bo)["episodes"]} == SHARED
    assert {fact["scope"] for fact in listing(bo, "/semantic")["memories"]} == SHARED
    refusal(post(bo, "/retrieve", query=QUERY, **IDS), 403)
    widened = post(bo, "/retrieve", agent_id=AGENT, query=QUERY, all_users=True)
    assert widened.status_code in (200, 403)
    for shown in (widened.text, bo.get(f"/graph/{AGENT}").text, bo.get("/episodes?user_id=ana").text):
        assert not [scope for scope in set(SEEN_BY) - SHARED if f"the {scope} " in shown]


def test_a_key_bound_to_a_user_changes_nothing_that_others_read(furnished):
    bo = furnished.with_key("admin", user_id="bo")
    before = listing(furnished, "/events")["total"]
    for scope in SHARED:
        ids = {**IDS, "user_id": "bo", "scope": scope}
        refusal(try_write(bo, "Hello.", **ids), 403)
        refusal(post(bo, "/semantic", fact="Bo rows.", **ids), 403)
        episode_id = listing(bo, scope=scope)["episodes"][0]["episode_id"]
        semantic_id = listing(bo, "/semantic", scope=scope)["memories"][0]["semantic_id"]
        refusal(bo.delete(f"/episodes/{episode_id}"), 403)
        refusal(bo.patch(f"/episodes/{episode_id}/consolidated", json={"semantic_ids": []}), 403)
        refusal(bo.delete(f"/semantic/{semantic_id}"), 403)
        refusal(bo.patch(f"/semantic/{semantic_id}", json={"status": "archived"}), 403)
        refusal(bo.post(f"/semantic/{semantic_id}/reinforce"), 403)
        refusal(post(bo, "/semantic/batch", retract=[semantic_id]), 403)
        assert post(bo, "/semantic", agent_id=AGENT, fact="No key.", supersedes=[semantic_id]).is_client_error
    assert listing(furnished, "/events")["total"] == before


def test_a_bound_admin_erases_only_within_its_binding(api):
    for user in ("ana", "bo"):
        write(api, f"I am {user}.", user_id=user)
    post(api.with_key("admin", user_id="bo"), "/erase", agent_id=AGENT)
    post(api.with_key("admin", agent_id="another"), "/erase", user_id="ana")
    assert contents(api, user_id="ana") == ["I am ana."]


def test_a_scope_needs_its_id(api):
    for scope in ("session", "task", "document"):
        assert f"{scope}_id" in refusal(try_write(api, "Hello.", scope=scope))
    refusal(try_write(api, "Hello.", scope="session", session_id=""))


def test_slots_do_not_cross_scopes(api):
    slot = {"subject": "the team", "predicate": "deploys on", "cardinality": "one", **IDS}
    for scope in SEEN_BY:
        state(api, f"The team deploys on {scope} day.", object=f"{scope} day", scope=scope, **slot)
    assert listing(api, "/semantic")["total"] == len(SEEN_BY)
    assert listing(api, "/conflicts")["total"] == 0


def test_a_derived_fact_is_seen_no_more_widely_than_its_source(api):
    write(api, "I live in Lisbon.", scope="session", session_id="s1")
    api.consolidate(AGENT, session_id="s1")
    assert retrieve(api, "Where do I live?", session_id="s1")["semantic_memories"]
    assert retrieve(api, "Where do I live?", session_id="s2")["injection_prompt"] == ""


def test_a_bound_key_supplies_its_own_ids_and_refuses_others(api):
    bound = api.with_key(agent_id=AGENT, user_id="ana")
    episode = read(api, answer(post(bound, "/episodes", content="I row on Sundays."), 201)["episode_id"])
    assert (episode["agent_id"], episode["user_id"]) == (AGENT, "ana")
    assert "Sundays" in answer(post(bound, "/retrieve", query="When do I row?"))["injection_prompt"]
    refusal(try_write(bound, "Hello.", user_id="bo"), 403)
    refusal(try_write(bound, "Hello.", agent_id="another"), 403)


def test_a_require_user_key_refuses_to_default(api):
    strict = api.with_key(require_user=True)
    for path, body in {
        "/episodes": {"agent_id": AGENT, "content": "Hello."},
        "/semantic": {"agent_id": AGENT, "fact": "Ana rows."},
        "/retrieve": {"agent_id": AGENT, "query": "Hello?"},
        "/consolidate": {"agent_id": AGENT},
    }.items():
        assert "user_id" in refusal(post(strict, path, **body))
        assert post(strict, path, user_id="ana", **body).is_success
    assert "user_id" in refusal(post(strict, "/episodes/batch", episodes=[{"agent_id": AGENT, "content": "Hello."}]))


def test_only_workers_write_derived_facts_and_only_admins_operator_facts(api):
    assert state(api, "Ana rows.")["authority"] == "agent"
    assert state(api, "Ana sings.", authority="operator")["authority"] == "operator"
    refusal(post(api, "/semantic", agent_id=AGENT, fact="Ana skis.", authority="derived"), 403)
    refusal(post(api.with_key("write"), "/semantic", agent_id=AGENT, fact="Ana skis.", authority="operator"), 403)


def test_a_key_travels_in_either_header_and_is_stored_only_as_a_hash(api):
    assert api.key.startswith("rem_sk_")
    answer(httpx.get(f"{api.url}/api/v1/agents", headers={"Authorization": f"Bearer {api.key}"}, trust_env=False))
    assert not api.service.sql("SELECT FROM api_keys k WHERE strpos(k::text, $1) > 0", api.key[-20:])
