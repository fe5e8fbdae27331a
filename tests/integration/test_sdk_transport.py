"""The clients against a server that misbehaves."""

import pickle
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

import remnant
from remnant import _retries
from tests.support.clients import KINDS, open_client
from tests.support.faulty_http import DROP, HANG, Reply, closed_port, faulty_server

RECEIPT = {
    "episode_id": "e1",
    "agent_id": "a",
    "created_at": "2025-01-01T00:00:00Z",
    "status": "written",
    "position": 1,
}
WRITTEN = Reply(201, RECEIPT)
DOWN = Reply(503, {"error": "Postgres is down.", "code": "unavailable"})


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses that the client chose, which are recorded instead of taken."""
    chosen, choose = [], _retries._pause
    monkeypatch.setattr(_retries, "_pause", lambda state: chosen.append(choose(state)) or 0)
    return chosen


@pytest.fixture(params=KINDS)
def connect(request):
    with ExitStack() as stack:

        def connect(*script, path="", **options):
            server = stack.enter_context(faulty_server(*script))
            return stack.enter_context(
                open_client(request.param, server.url + path, "rem_sk_x", **options)
            ), server.seen

        yield connect


def test_every_attempt_at_a_write_is_the_same_write(connect):
    client, seen = connect(DROP, DOWN, Reply(502, b"<html>"), WRITTEN, WRITTEN)
    assert client.episodes.write("hello", agent_id="a").episode_id == "e1"
    client.episodes.write("hello", agent_id="a")
    *attempts, another = (request.body for request in seen)
    assert attempts == [attempts[0]] * 4
    assert attempts[0]["idempotency_key"] != another["idempotency_key"]


def test_a_batch_keeps_the_callers_keys_and_makes_the_rest(connect):
    client, seen = connect(DROP, Reply(201, {"episodes": [RECEIPT] * 3}))
    episodes = [
        {"content": "a", "idempotency_key": "mine"},
        {"content": "b"},
        {"content": "b", "idempotency_key": None},
    ]
    client.episodes.write_batch(iter(episodes))
    keys = [episode["idempotency_key"] for episode in seen[0].body["episodes"]]
    assert seen[0].body == seen[1].body
    assert keys[0] == "mine"
    assert len(set(filter(None, keys))) == 3
    assert episodes[1] == {"content": "b"}


@pytest.mark.parametrize("fault", [DROP, DOWN], ids=["lost answer", "503"])
@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.agents.create("Quill"),
        lambda client: client.facts.write_batch(retract=["f1"]),
        lambda client: client.erasures.erase_user("ana"),
        lambda client: client.request("POST", "/anything", json={}),
    ],
    ids=["agent", "retraction", "erasure", "request"],
)
def test_a_write_without_a_key_is_not_resent_once_it_may_have_arrived(connect, call, fault):
    client, seen = connect(fault, WRITTEN)
    with pytest.raises(remnant.UnavailableError, match=r"may have taken effect|Postgres is down"):
        call(client)
    assert len(seen) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_connection_is_retried_for_any_call_and_then_explained(kind, pauses):
    with (
        closed_port() as url,
        open_client(kind, url, "rem_sk_x", max_retries=2) as client,
        pytest.raises(remnant.UnavailableError, match=f"Cannot reach Remnant at {url}") as raised,
    ):
        client.agents.create("Quill")
    assert raised.value.status is None
    assert pauses[0] < pauses[1]


def test_retries_stop_at_the_limit(connect):
    client, seen = connect(*[DOWN] * 5, max_retries=2)
    with pytest.raises(remnant.UnavailableError, match="Postgres is down"):
        client.status()
    assert len(seen) == 3


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_honoured_even_for_a_write_without_a_key(connect, pauses, form):
    after = "25" if form == "seconds" else format_datetime(datetime.now(UTC) + timedelta(seconds=25), usegmt=True)
    client, _ = connect(Reply(429, {"error": "Slow down."}, {"Retry-After": after}), Reply(200, {"done": True}))
    assert client.request("POST", "/anything") == {"done": True}
    assert 10 < pauses[0] <= 25


def test_a_long_retry_after_is_handed_to_the_caller(connect):
    client, seen = connect(Reply(429, {"error": "Slow down."}, {"Retry-After": "3600"}))
    with pytest.raises(remnant.RateLimitError) as raised:
        client.status()
    assert (raised.value.retry_after, len(seen)) == (3600, 1)


def test_a_silent_server_times_out(connect):
    client, _ = connect(HANG, timeout=0.2, max_retries=0)
    with pytest.raises(remnant.UnavailableError, match="timed out"):
        client.retrieve("anything", agent_id="a")


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, remnant.InvalidRequestError),
        (401, remnant.AuthenticationError),
        (403, remnant.PermissionDeniedError),
        (404, remnant.NotFoundError),
        (409, remnant.ConflictError),
        (410, remnant.ErasedError),
        (413, remnant.InvalidRequestError),
        (418, remnant.RemnantError),
    ],
)
def test_a_refusal_is_raised_at_once_with_all_that_the_service_said(connect, status, kind):
    body = {"error": "Mend it.", "code": "why", "errors": [{"index": 2, "error": "Blank.", "new": 1}], "new": 1}
    client, seen = connect(Reply(status, body, {"X-Request-ID": "r1"}))
    with pytest.raises(kind, match="Mend it") as raised:
        client.episodes.write("hello")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.status, error.code, error.request_id) == (kind, status, "why", "r1")
    assert [(item.index, item.error) for item in error.errors] == [(2, "Blank.")]
    assert len(seen) == 1


@pytest.mark.parametrize("status", [200, 302, 404])
def test_another_program_on_the_port_is_told_apart(connect, status):
    client, _ = connect(Reply(status, b"<html>Welcome</html>"))
    with pytest.raises(remnant.RemnantError, match="Check the URL"):
        client.status()


def test_fields_and_values_that_a_later_server_adds_are_tolerated(connect):
    client, _ = connect(Reply(201, {**RECEIPT, "status": "mirrored", "region": {"name": "north"}}), Reply(202, [1]))
    assert client.episodes.write("hello").status == "mirrored"
    assert client.consolidate(agent_id="a") is None


def test_values_are_sent_as_the_service_reads_them(connect):
    client, seen = connect(WRITTEN, Reply(200, {"memories": [], "total": 0}), path="/memory/api/v1/")
    moment = datetime(2024, 5, 10, 21, 30, tzinfo=timezone(timedelta(hours=2)))
    client.episodes.write("half \ud83e", occurred_at=date(2024, 5, 10), user_id=None, idempotency_key="k")
    client.facts.list(as_of=moment, active=False, user_id=None)
    assert seen[0].body == {"content": "half \ud83e", "occurred_at": "2024-05-10", "idempotency_key": "k"}
    assert seen[1].path == "/memory/api/v1/semantic?as_of=2024-05-10T21%3A30%3A00%2B02%3A00&active=false"


def test_an_id_never_reaches_another_route(connect):
    client, seen = connect(*[Reply(404, {"error": "No."})] * 2)
    for identifier in ("..", "a/b?c#d"):
        with pytest.raises(remnant.NotFoundError):
            client.episodes.erase(identifier)
    with pytest.raises(remnant.InvalidRequestError):
        client.episodes.erase("")
    assert [request.path for request in seen] == ["/api/v1/episodes/%2E%2E", "/api/v1/episodes/a%2Fb%3Fc%23d"]


def test_a_missing_user_id_does_not_widen_an_erasure_to_the_agent(connect):
    client, seen = connect()
    with pytest.raises(remnant.InvalidRequestError):
        client.erasures.erase_user(None, agent_id="a")
    assert seen == []


def test_waiting_ends_when_nothing_is_pending_or_time_is_up(connect):
    client, seen = connect(*(Reply(200, {"pending": pending, "failed": 1}) for pending in (2, 1, 0, 7)))
    assert client.wait_until_settled(agent_id="a").failed == 1
    assert [request.path for request in seen] == ["/api/v1/status?agent_id=a"] * 3
    with pytest.raises(remnant.NotSettledError, match="7 pending"):
        client.wait_until_settled(timeout=0)


def test_the_environment_gives_the_url_and_key_and_its_proxy_is_not_used_for_loopback(monkeypatch):
    with faulty_server(Reply(200, {"pending": 0, "failed": 0})) as server, closed_port() as proxy:
        monkeypatch.setenv("REMNANT_API_URL", server.url)
        monkeypatch.setenv("REMNANT_API_KEY", "rem_sk_x\n")
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        with remnant.Remnant() as client:
            client.status()
        assert server.seen[0].headers["Authorization"] == "Bearer rem_sk_x"
        with pytest.raises(remnant.AuthenticationError, match="No API key"):
            remnant.Remnant(api_key="")


def test_a_url_without_a_scheme_is_explained():
    with pytest.raises(remnant.RemnantError, match="should look like http://"):
        remnant.Remnant("localhost:8080", "rem_sk_x")
