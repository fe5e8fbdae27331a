"""What holds for every route: errors, times, limits, probes and logs."""

import json
import re
from datetime import datetime
from uuid import uuid4

import asyncpg
import pytest

from remnant_core import limits
from tests.support.calls import AGENT, JSON, answer, listing, post, read, refusal, retrieve, state, try_write, write
from tests.support.service import eventually


@pytest.fixture(scope="module")
def api(service):
    """These tests do not count what a tenant holds, so they share one."""
    return service.client()


def test_errors_of_the_framework_have_the_same_form_as_our_own(api):
    refusal(api.get("/nothing"), 404)
    refusal(api.get("/episodes/not-an-id"), 404)
    refusal(api.get(f"/episodes/{uuid4()}"), 404)
    refusal(api.put("/episodes"), 405)


@pytest.mark.parametrize(
    "body",
    [b"", b"null", b"[]", b'"text"', b'{"agent_id": ', b"\xff\xfe\xfd", b"a=1", b"[" * 10**5],
    ids=lambda body: repr(body[:14]),
)
def test_a_body_that_is_no_json_object_is_refused(api, body):
    refusal(api.post("/episodes", content=body, headers=JSON))


def test_json_is_read_under_the_content_type_that_curl_sends_by_default(api):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    answer(api.post("/episodes", content=json.dumps({"agent_id": AGENT, "content": "a=b&c"}), headers=headers), 201)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/episodes", {"content": "Hello."}),
        ("/semantic", {"fact": "Ana rows."}),
        ("/retrieve", {"query": "Hello?"}),
        ("/consolidate", {}),
        ("/agents", {"name": "Quill"}),
        ("/erase", {}),
    ],
)
def test_an_unknown_field_is_refused_and_named(api, path, body):
    assert "userid" in refusal(post(api, path, agent_id=AGENT, userid="ana", **body))


@pytest.mark.parametrize("path", ["/episodes", "/semantic", "/conflicts", "/events", "/status", f"/graph/{AGENT}"])
def test_a_misspelt_filter_is_refused_and_named(api, path):
    assert "userid" in refusal(api.get(path, params={"userid": "ana"}))


def test_an_id_in_the_query_of_a_write_is_not_passed_over(api):
    assert "query" in refusal(api.post("/episodes?user_id=ana", json={"agent_id": AGENT, "content": "Hello."}))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("agent_id", None),
        ("agent_id", ""),
        ("user_id", ""),
        ("user_id", ["ana"]),
        ("user_id", "a" * (limits.ID_CHARS + 1)),
        ("content", {"text": "Hello."}),
        ("role", "narrator"),
        ("scope", "world"),
        ("outcome", "fine"),
        ("priority", "urgent"),
        ("extract", "perhaps"),
        ("metadata", [1]),
        ("metadata", {"a": float("nan")}),
        ("occurred_at", "soon"),
        ("occurred_at", "01/02/2024"),
        ("occurred_at", "2024-02-30"),
        ("occurred_at", 1e30),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_wrong_value_is_refused_and_its_field_named(api, field, value):
    assert field in refusal(post(api, "/episodes", **{"agent_id": AGENT, "content": "Hello.", field: value}))


@pytest.mark.parametrize(
    ("written", "returned"),
    [
        ("2024-05-10T21:30:00Z", "2024-05-10T21:30:00Z"),
        ("2024-05-10T21:30:00-07:00", "2024-05-10T21:30:00-07:00"),
        ("2024-05-10T21:30+05:45", "2024-05-10T21:30:00+05:45"),
        ("2024-05-10t21:30:00.123456z", "2024-05-10T21:30:00.123456Z"),
        ("2024-05-10T21:30:00", "2024-05-10T21:30:00Z"),
        ("2024-05-10 21:30:00", "2024-05-10T21:30:00Z"),
        ("2024-05-10", "2024-05-10T00:00:00Z"),
        (1715376600, "2024-05-10T21:30:00Z"),
        (1715376600.5, "2024-05-10T21:30:00.500000Z"),
        ("1715376600", "2024-05-10T21:30:00Z"),
    ],
)
def test_a_time_is_read_in_each_spelling_and_keeps_its_offset(api, written, returned):
    user_id = uuid4().hex
    assert read(api, write(api, "Hello.", occurred_at=written))["occurred_at"] == returned
    assert state(api, "Ana rows.", valid_from=written, user_id=user_id)["valid_from"] == returned
    assert listing(api, "/semantic", as_of=written, user_id=user_id)["total"] == 1
    assert (
        listing(api, "/semantic", as_of=datetime.fromisoformat(returned).timestamp() - 1, user_id=user_id)["total"] == 0
    )


def test_each_limit_is_stated_when_it_is_passed(api):
    nested = {}
    for _ in range(limits.NESTING_DEPTH):
        nested = {"in": nested}
    episode = {"agent_id": AGENT, "content": "Hello."}
    assert str(limits.NESTING_DEPTH) in refusal(try_write(api, "Hello.", metadata=nested))
    assert str(limits.METADATA_BYTES) in refusal(
        try_write(api, "Hi.", metadata={"a": "x" * limits.METADATA_BYTES}), 413
    )
    assert "500" in refusal(post(api, "/episodes/batch", episodes=[episode] * 501))
    assert "100" in refusal(post(api, "/retrieve", agent_id=AGENT, query="Hello?", top_k=101))
    assert str(limits.PAGE_ITEMS) in refusal(api.get("/episodes", params={"limit": limits.PAGE_ITEMS + 1}))
    assert "offset" in refusal(api.get("/episodes", params={"offset": -1}))


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["with a length", "chunked"])
def test_a_body_past_the_limit_is_refused(api, framing):
    response = api.post("/episodes", content=framing(b" " * (limits.BODY_BYTES + 1)), headers=JSON)
    assert str(limits.BODY_BYTES) in refusal(response, 413)


def test_health_names_each_part(api):
    parts = dict.fromkeys(("status", "postgres", "redis", "qdrant", "graph"), "ok")
    assert answer(api.get(f"{api.url}/health")) == {**parts, "workers": 1}


@pytest.mark.parametrize("change", ["UPDATE events SET bulk = true", "DELETE FROM events", "TRUNCATE events CASCADE"])
def test_postgres_itself_refuses_to_change_the_log(api, change):
    write(api, "Hello.")
    with pytest.raises(asyncpg.RestrictViolationError, match="immutable"):
        # Were it allowed, the exception would undo it for the tests that share this service.
        api.service.sql(f"DO $$ BEGIN {change}; RAISE 'it was allowed'; END $$")


def test_a_request_is_logged_under_the_id_that_its_answer_carries(api):
    generated = try_write(api, "Hello.").headers["X-Request-Id"]
    given = f"trace-{uuid4().hex}"
    assert api.get(f"/episodes/{uuid4()}", headers={"X-Request-Id": given}).headers["X-Request-Id"] == given
    for request_id, status in ((generated, 201), (given, 404)):
        line = eventually(lambda: re.search(f"^.*{request_id}.*$", api.service.logs(), re.MULTILINE))  # noqa: B023
        assert json.loads(line[0]).items() >= {"request_id": request_id, "status": status}.items()


def test_logs_and_events_hold_no_content_no_names_and_no_keys(service):
    api, secret = service.client(), "Xylophonia"
    ids = {"agent_id": f"{secret}-agent", "user_id": f"{secret}-user", "session_id": f"{secret}-session"}
    write(api, f"I live in {secret}.", metadata={secret: secret}, speaker=secret, idempotency_key=secret, **ids)
    state(api, f"The password is {secret}.", **ids)
    api.consolidate(**ids)
    assert secret in retrieve(api, f"Is it {secret}?", **ids)["injection_prompt"]
    listing(api, f"/graph/{ids['agent_id']}", user_id=ids["user_id"])
    refusal(try_write(api, "Hello.", occurred_at=secret))
    refusal(api.post("/episodes", content=f'{{"{secret}'))
    refusal(api.get(f"/{secret}?api_key={api.key}"), 404)
    last = api.get("/agents", headers={"X-API-Key": f"rem_sk_{secret}", "X-Request-Id": api.key})
    eventually(lambda: last.headers["X-Request-Id"] in service.logs())
    kept = (service.logs() + str(service.sql("SELECT e::text FROM events e"))).lower()
    keys = (api.key, service.admin_key, service.settings.service_key.get_secret_value())
    assert not [text for text in (secret, *keys) if text.lower() in kept]
