"""Every registered route, against every kind of key that must not get through.

The routes come from the app's own table, so a new one fails here until it is given a sample request.
"""

import re
from types import SimpleNamespace
from uuid import uuid4

import httpx
import pytest

from remnant_api.app import create_app
from tests.support.calls import AGENT, answer, listing, refusal, state, write
from tests.support.transfer import END, HEADER

SECRET = "Zanzibar"
USER = "ana"
PUBLIC = {"/health", "/api/v1/ping", "/openapi.json", "/schema/openapi.json", "/api/v1/openapi.json"}
# No part of the public API, and guarded in test_sign_in.py.
DASHBOARD = {"/", "/dashboard/static/{name}", *(f"/api/v1/dashboard/{name}" for name in ("links", "token", "tokens"))}
OWNER = {"agent_id": AGENT, "user_id": USER}

# Each route's least role, and a valid body.
SAMPLES = {
    "GET /agents": ("read", None),
    "POST /agents": ("write", {"agent_id": AGENT, "name": "Renamed"}),
    "GET /agents/{agent_id}": ("read", None),
    "PATCH /agents/{agent_id}": ("write", {"name": "Renamed"}),
    "GET /users": ("read", None),
    "GET /episodes": ("read", None),
    "POST /episodes": ("write", {**OWNER, "content": "Hello."}),
    "POST /episodes/batch": ("write", {"episodes": [{**OWNER, "content": "Hello."}]}),
    "GET /episodes/{episode_id}": ("read", None),
    "PATCH /episodes/{episode_id}/consolidated": ("write", {"semantic_ids": []}),
    "GET /semantic": ("read", None),
    "POST /semantic": ("write", {**OWNER, "fact": "Ana rows."}),
    "POST /semantic/batch": ("write", {"memories": [{**OWNER, "fact": "Ana sings."}]}),
    "GET /semantic/{semantic_id}": ("read", None),
    "GET /semantic/{semantic_id}/explain": ("read", None),
    "POST /semantic/{semantic_id}/reinforce": ("write", None),
    "GET /conflicts": ("read", None),
    "POST /conflicts/{conflict_id}/resolve": ("write", {"winner_id": None}),
    "PATCH /semantic/{semantic_id}": ("write", {"status": "archived"}),
    "POST /consolidate": ("write", OWNER),
    "POST /retrieve": ("read", {**OWNER, "query": "Where does Ana live?"}),
    "GET /graph/{agent_id}": ("read", None),
    "GET /status": ("read", None),
    "GET /dead-letters": ("read", None),
    "POST /dead-letters/retry": ("write", OWNER),
    "GET /metrics": ("read", None),
    "GET /events": ("read", None),
    "GET /erasures/{erasure_id}": ("read", None),
    "POST /knowledge/create_entities": ("write", {**OWNER, "entities": [{"name": "Ana", "entityType": "rower"}]}),
    "POST /knowledge/create_relations": ("write", {**OWNER, "relations": []}),
    "POST /knowledge/add_observations": ("write", {**OWNER, "observations": []}),
    "POST /knowledge/read_graph": ("read", OWNER),
    "POST /knowledge/search_nodes": ("read", {**OWNER, "query": "Ana"}),
    "POST /knowledge/open_nodes": ("read", {**OWNER, "names": ["Ana"]}),
    "POST /knowledge/delete_observations": ("write", {**OWNER, "deletions": []}),
    "POST /knowledge/delete_relations": ("write", {**OWNER, "relations": []}),
    "POST /knowledge/delete_entities": ("write", {**OWNER, "entityNames": ["Ana"]}),
    "GET /export": ("admin", None),
    "POST /import": ("admin", {"type": "remnant_export", "version": 1}),
    "POST /import/batch": ("admin", {"episodes": [{**OWNER, "content": "Hello.", "idempotency_key": "hello"}]}),
    # These come last, because they take away what the others use.
    "DELETE /semantic/{semantic_id}": ("write", None),
    "DELETE /episodes/{episode_id}": ("write", None),
    "POST /erase": ("admin", OWNER),
}


def registered_routes():
    for route in create_app().routes:
        path = re.sub(r":\w+}", "}", route.path)
        if path == "/mcp":  # one path for many tools: test_mcp_guards.py puts each of them to these keys
            continue
        # A mounted app or a socket has no methods, and must not slip past for that.
        for method in set(route.methods or {"GET"}) - {"OPTIONS"}:
            if path not in DASHBOARD:
                yield method, path


ROUTES = sorted(
    f"{method} {path.removeprefix('/api/v1')}" for method, path in registered_routes() if path not in PUBLIC
)


def send(client, route, ids, **options):
    method, path = route.split()
    url = client.base_url.join(path) if path == "/metrics" else path.format(**ids)
    return client.request(method, url, json=SAMPLES[route][1], **options)


def is_empty(response):
    return response.text == HEADER + END or response.json().get("total", 0) == 0


def furnish(api):
    """One of everything that has an id."""
    episode_id = write(api, f"Ana lives in {SECRET}.", user_id=USER, extract=False)
    slot = {"subject": "Ana", "predicate": "lives in", "cardinality": "one", "valid_from": "2024-01-01", **OWNER}
    state(api, "Ana lives in Tartu.", object="Tartu", **slot)
    fact = state(api, f"Ana lives in {SECRET}.", object=SECRET, source_episode_ids=[episode_id], **slot)
    erasure = answer(api.delete(f"/episodes/{write(api, 'Gone.', user_id=USER)}"))
    api.consolidate(AGENT, user_id=USER)
    return {
        "agent_id": AGENT,
        "episode_id": episode_id,
        "semantic_id": fact["semantic_id"],
        "conflict_id": listing(api, "/conflicts")["conflicts"][0]["conflict_id"],
        "erasure_id": erasure["erasure_id"],
    }


@pytest.fixture(scope="module")
def owner(service):
    api = service.client()
    return SimpleNamespace(api=api, ids=furnish(api))


@pytest.fixture
def unchanged(owner):
    """Every change is an event, so an unchanged log means that nothing got through."""
    before = listing(owner.api, "/events")
    yield
    assert listing(owner.api, "/events") == before


def assert_nothing_shown(response, ids):
    private = [SECRET, ids["episode_id"], ids["semantic_id"], ids["conflict_id"]]
    assert not [trace for trace in private if trace in response.text and trace not in str(response.url)], response.url


def test_the_samples_and_the_openapi_document_cover_exactly_the_registered_routes(api):
    assert sorted(SAMPLES) == ROUTES
    paths = answer(api.get("/openapi.json"))["paths"]
    documented = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    assert documented == {(method, path) for method, path in registered_routes() if "openapi" not in path}


def test_the_samples_are_requests_that_work_with_their_least_role(api):
    ids = furnish(api)
    keys = {role: api.with_key(role) for role in ("read", "write", "admin")}
    for route, (role, _) in SAMPLES.items():
        response = send(keys[role], route, ids)
        assert response.is_success, f"{route}: {response.text}"


def test_only_the_probes_and_the_openapi_document_need_no_key(service):
    for path in PUBLIC:
        answer(httpx.get(service.url + path, trust_env=False))


@pytest.fixture(scope="module")
def anyone(owner):
    with httpx.Client(base_url=owner.api.base_url, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def strangers(service):
    """Other tenants: one that stays empty, and one that writes under the owner's names."""
    return SimpleNamespace(empty=service.client(), writing=service.client())


@pytest.mark.parametrize("route", ROUTES)
def test_a_missing_or_unknown_key_is_refused(anyone, owner, unchanged, route):
    almost = owner.api.key[:-1] + ("A" if owner.api.key[-1] != "A" else "B")
    for headers in ({}, {"X-API-Key": ""}, {"X-API-Key": almost}, {"Authorization": f"Bearer {almost}"}):
        refusal(send(anyone, route, owner.ids, headers=headers), 401)


@pytest.mark.parametrize("route", ROUTES)
def test_another_tenants_admin_finds_nothing_and_changes_nothing(strangers, owner, unchanged, route):
    writes = "{" not in route and SAMPLES[route][0] != "read" and not route.startswith("GET")
    response = send(strangers.writing if writes else strangers.empty, route, owner.ids)
    assert_nothing_shown(response, owner.ids)
    if "{" in route:
        refusal(response, 404)
    else:
        assert response.is_success, response.text
        assert route == "GET /metrics" or is_empty(response)


def test_another_tenants_ids_cannot_be_cited(api, owner, unchanged):
    episode_id, semantic_id = owner.ids["episode_id"], owner.ids["semantic_id"]
    for cited in (
        {"source_episode_ids": [episode_id]},
        {"supersedes": [semantic_id]},
        {"relations": [{"type": "contradicts", "semantic_id": semantic_id}]},
    ):
        refusal(api.post("/semantic", json={**OWNER, "fact": "Ana rows.", **cited}), 404)
    for batch in ({"retract": [semantic_id]}, {"consolidated_episode_ids": [episode_id]}):
        refusal(api.post("/semantic/batch", json=batch), 404)
    refusal(api.patch(f"/episodes/{write(api, 'Hello.')}/consolidated", json={"semantic_ids": [semantic_id]}), 404)
    refusal(api.get(f"/graph/{AGENT}", params={"node": episode_id}), 404)


def test_a_key_below_a_routes_role_is_refused(owner, unchanged):
    for role, too_high in (("read", {"write", "admin"}), ("write", {"admin"})):
        client = owner.api.with_key(role)
        for route in ROUTES:
            if SAMPLES[route][0] in too_high:
                assert SAMPLES[route][0] in refusal(send(client, route, owner.ids), 403), route


@pytest.mark.parametrize("binding", [{"user_id": "bo"}, {"agent_id": "other"}], ids=["user", "agent"])
def test_a_key_bound_to_someone_else_gets_nothing_by_any_route(owner, unchanged, binding):
    client = owner.api.with_key("admin", **binding)
    for route in ROUTES:
        response = send(client, route, owner.ids)
        assert_nothing_shown(response, owner.ids)
        if route.startswith("GET") and response.is_success:
            assert not re.search(r"\{(episode|semantic)_id\}", route)
            assert is_empty(response), route
        else:
            assert response.status_code in (403, 404), f"{route}: {response.text}"


def test_the_service_credential_reaches_one_route_and_only_with_a_live_lease(service, owner, unchanged):
    worker = service.client_with(service.settings.service_key.get_secret_value())
    ((tenant_id,),) = service.sql("SELECT tenant_id FROM tenants WHERE name = $1", owner.api.tenant)
    stream_id = listing(owner.api, "/events")["events"][0]["stream_id"]
    headers = {"X-Remnant-Tenant": str(tenant_id), "X-Remnant-Lease": f"{stream_id}:{uuid4()}"}
    for route in ROUTES:
        refusal(send(worker, route, owner.ids, headers=headers), 409 if route == "POST /semantic/batch" else 403)
    refusal(send(worker, "POST /semantic/batch", owner.ids))
    # From a tenant's key, the workers' headers choose nothing.
    assert answer(service.client().get("/episodes", headers=headers))["total"] == 0
