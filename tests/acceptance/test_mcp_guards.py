"""Every tool and resource, against every kind of key that must not get through."""

import json
from types import SimpleNamespace

import httpx
import pytest
from mcp import MCPError

from tests.support.calls import AGENT, answer, listing, post, refusal, state, write
from tests.support.mcp import over_http, rpc

SECRET = "Zanzibar"
OWNER = {"agent_id": AGENT, "user_id": "ana"}
LINK = {"from": "Ana", "to": "Ana", "relationType": "trusts"}


def samples(ids):
    """Whether each tool writes, and arguments that reach the owner's memories. Those that remove come last."""
    return {
        "recall": (False, {"query": "Where does Ana live?", **OWNER}),
        "session_history": (False, OWNER),
        "explain": (False, {"id": ids.fact}),
        "list_conflicts": (False, OWNER),
        "resume": (False, OWNER),
        "read_graph": (False, OWNER),
        "search_nodes": (False, {"query": "Ana", **OWNER}),
        "open_nodes": (False, {"names": ["Ana"], **OWNER}),
        "remember": (True, {"content": "Hello.", **OWNER}),
        "state_fact": (True, {"fact": "Ana rows.", **OWNER}),
        "handoff": (True, {"summary": "Half done.", **OWNER}),
        "create_entities": (True, {"entities": [{"name": "Ana", "entityType": "rower"}], **OWNER}),
        "create_relations": (True, {"relations": [LINK], **OWNER}),
        "add_observations": (True, {"observations": [{"entityName": "Ana", "contents": ["Sings"]}], **OWNER}),
        "resolve_conflict": (True, {"conflict_id": ids.conflict, "winner_id": ids.fact}),
        "delete_observations": (True, {"deletions": [{"entityName": "Ana", "observations": [SECRET]}], **OWNER}),
        "delete_relations": (True, {"relations": [LINK], **OWNER}),
        "delete_entities": (True, {"entityNames": ["Ana"], **OWNER}),
        "forget": (True, {"id": ids.episode}),
    }


def furnish(api):
    episode = write(api, f"Ana lives in {SECRET}.", extract=False, **OWNER)
    write(api, f"Moving to {SECRET}.", kind="handoff", scope="profile", extract=False, **OWNER)
    slot = {"subject": "Ana", "predicate": "lives in", "cardinality": "one", "valid_from": "2024-01-01", **OWNER}
    state(api, "Ana lives in Tartu.", object="Tartu", **slot)
    fact = state(api, f"Ana lives in {SECRET}.", object=SECRET, **slot)["semantic_id"]
    entity = {"name": "Ana", "entityType": "person", "observations": [SECRET]}
    answer(post(api, "/knowledge/create_entities", entities=[entity], **OWNER))
    api.consolidate(AGENT, user_id="ana")
    conflict = listing(api, "/conflicts")["conflicts"][0]["conflict_id"]
    return SimpleNamespace(api=api, episode=episode, fact=fact, conflict=conflict)


@pytest.fixture(scope="module")
def furnished(service):
    return furnish(service.client())


@pytest.fixture
def owner(furnished):
    """Every change is an event, so an unchanged log means that nothing got through."""
    before = listing(furnished.api, "/events")
    yield furnished
    assert listing(furnished.api, "/events") == before


async def test_the_samples_cover_every_tool_and_work_with_a_key_bound_to_the_owner(api):
    calls = samples(furnish(api))
    async with over_http(api.with_key("write", **OWNER), graph="true") as mcp:
        assert (await mcp.tools()).keys() == calls.keys()
        for tool, (writes, arguments) in calls.items():
            result = await mcp.call(tool, **{name: value for name, value in arguments.items() if name not in OWNER})
            assert writes or SECRET in json.dumps(result), tool


def test_the_endpoint_needs_a_tenants_key_by_every_method(service, owner):
    worker = service.settings.service_key.get_secret_value()
    with httpx.Client(trust_env=False) as anyone:
        for method in ("POST", "GET", "DELETE"):
            for key, status in (("", 401), (owner.api.key[:-2], 401), (worker, 403)):
                response = anyone.request(method, f"{service.url}/mcp", json=rpc("ping"), headers={"X-API-Key": key})
                refusal(response, status)
    refusal(owner.api.get(f"{service.url}/mcp"), 405)


def test_the_endpoint_serves_any_host_name_and_refuses_a_misspelt_or_forbidden_id(owner):
    url, ping = f"{owner.api.url}/mcp", rpc("ping")
    assert answer(owner.api.post(url + "/", json=ping, headers={"Host": "memory.example.com"}))["result"] == {}
    assert "user_id" in refusal(owner.api.post(url, json=ping, params={"user": "ana"}))
    bound = owner.api.with_key(user_id="bo")
    assert "bound" in refusal(bound.post(url, json=ping, params={"user_id": "ana"}), 403)


async def test_a_read_key_is_offered_and_allowed_only_the_tools_that_read(owner):
    async with over_http(owner.api.with_key("read"), graph="true") as mcp:
        offered = await mcp.tools()
        for tool, (writes, arguments) in samples(owner).items():
            assert (tool in offered) != writes
            if writes:
                assert "role 'write'" in await mcp.refusal(tool, **arguments)
            else:
                await mcp.call(tool, **arguments)


@pytest.mark.parametrize("binding", [{"user_id": "bo"}, {"agent_id": "other"}, None], ids=["user", "agent", "tenant"])
async def test_someone_elses_key_sees_nothing_and_changes_nothing(api, owner, binding):
    async with over_http(owner.api.with_key("admin", **binding) if binding else api, graph="true") as mcp:
        for tool, (_, arguments) in samples(owner).items():
            result = await mcp.client.call_tool(tool, arguments)
            assert SECRET not in result.content[0].text, tool
            assert result.is_error or (binding is None and "agent_id" in arguments), tool
        for kind, key in (("facts", owner.fact), ("episodes", owner.episode)):
            assert SECRET not in json.dumps(await mcp.read(f"remnant://{kind}"))
            with pytest.raises(MCPError, match="id"):
                await mcp.read(f"remnant://{kind}/{key}")


async def test_a_key_bound_to_a_user_writes_to_no_shared_scope_and_one_that_requires_a_user_gets_no_default(api):
    async with over_http(api.with_key(user_id="ana"), project_id="atlas") as mcp:
        assert (await mcp.call("remember", content="Mine."))["scope"] == "user"
        assert (await mcp.call("handoff", summary="Mine too."))["scope"] == "profile"
        assert "bound to a user" in await mcp.refusal("remember", content="Ours.", scope="project")
    async with over_http(api.with_key(require_user=True)) as mcp:
        for tool, arguments in (("remember", {"content": "Whose?"}), ("session_history", {}), ("resume", {})):
            assert "user_id is required" in await mcp.refusal(tool, **arguments)
