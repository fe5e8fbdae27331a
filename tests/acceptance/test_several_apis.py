"""Two API processes on one Postgres, with no Redis and no worker: one rate a key, one set of metrics, and health."""

import json
import os
import subprocess
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest

from remnant_core.auth.keys import Keys
from remnant_core.monitoring.backlog import SAMPLE
from tests.support.calls import AGENT, answer, post, refusal, try_write, write, write_all
from tests.support.metrics import Scrape
from tests.support.postgres import on_database
from tests.support.service import REMNANT, Api, eventually, free_port, run_cli

PER_MINUTE = 20
METRICS_KEY = "a-secret-for-prometheus"


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/api/v1/ping", trust_env=False).is_success


@pytest.fixture(scope="module")
def pair(postgres_server, tmp_path_factory):
    ports, nowhere = (free_port(), free_port()), tmp_path_factory.mktemp("nowhere")
    env = {
        "REMNANT_DATABASE_URL": postgres_server.new_database(),
        "REMNANT_REDIS_URL": f"unix://{nowhere}/redis",
        "REMNANT_QDRANT_URL": f"unix://{nowhere}/qdrant",
        "REMNANT_API_URL": f"http://127.0.0.1:{ports[0]}",
        "REMNANT_RATE_LIMIT_PER_MINUTE": str(PER_MINUTE),
        "REMNANT_METRICS_KEY": METRICS_KEY,
        "no_proxy": "127.0.0.1",
    }
    with ExitStack() as stack:
        for port in ports:
            process = stack.enter_context(
                subprocess.Popen([*REMNANT, "api", "--port", str(port)], env=os.environ | env)
            )
            stack.callback(process.terminate)
        apis = [SimpleNamespace(url=f"http://127.0.0.1:{port}") for port in ports]
        eventually(lambda: all(answers(api.url) for api in apis))

        def clients(tenant, key=None):
            """One for each process, with the same new key."""
            key = key or on_database(env["REMNANT_DATABASE_URL"], lambda database: Keys(database).create(tenant))
            return [stack.enter_context(Api(api, tenant, key)) for api in apis]

        yield SimpleNamespace(clients=clients, env=env, operators=clients(None, METRICS_KEY))


def sql(pair, query):
    return on_database(pair.env["REMNANT_DATABASE_URL"], lambda database: database.fetch(query))


def test_a_key_has_one_allowance_across_processes_and_is_let_in_after_retry_after(pair):
    (one, two), (sibling, _) = pair.clients("busy"), pair.clients("busy")
    written = 0
    while (response := try_write(one, "Hello.")).status_code == 201:
        written += 1
    assert written >= PER_MINUTE
    assert "20 requests a minute" in refusal(response, 429)
    assert response.json()["code"] == "rate_limited"
    assert 1 <= int(response.headers["retry-after"]) <= 60 / PER_MINUTE
    assert answer(sibling.get("/episodes"))["total"] == written

    # The other process has not seen this key. It learns of the spent allowance once it has reported a request.
    spent = "SELECT max(full_at) FROM key_buckets HAVING max(full_at) > now() + interval '45 seconds'"
    ((before,),) = eventually(lambda: sql(pair, spent))
    answer(two.get("/agents"))
    eventually(lambda: sql(pair, spent)[0][0] > before)
    statuses = [two.get("/agents").status_code for _ in range(PER_MINUTE // 2)]
    assert 429 in statuses
    eventually(lambda: one.get("/agents").status_code == 200)
    assert Scrape(sibling)("throttled_requests_total", reason="rate") >= 1


def test_either_process_reports_the_requests_of_both(pair):
    route = {"route": "/api/v1/semantic", "method": "POST"}
    for count, api in zip((2, 3), pair.clients("counted"), strict=True):
        for n in range(count):
            answer(post(api, "/semantic", agent_id=AGENT, fact=f"Locker {count}{n} is taken."), 201)
    refusal(post(api, "/semantic", agent_id=AGENT))
    for operator in pair.operators:
        scrape = eventually(lambda api=operator: (seen := Scrape(api))("http_requests_total", **route) == 6 and seen)
        assert scrape("http_requests_total", status="400", **route) == 1
        buckets = scrape.values("http_request_duration_seconds_bucket", **route)
        assert buckets == sorted(buckets)
        assert buckets[-1] == scrape("http_request_duration_seconds_count", **route) == 6
        assert scrape("http_request_duration_seconds_sum", **route) > 0
        assert (scrape("store_up", store="postgres"), scrape("store_up", store="redis")) == (1, 0)


def test_a_small_backlog_is_counted_and_a_large_one_is_estimated_closely(pair):
    api, _ = pair.clients("backlog")
    for user in ("ana", "bo"):
        write(api, "Live.", user_id=user)
        write_all(api, ["Old."] * 7, user_id=user, priority="bulk", occurred_at="2020-01-01")
        write(api, "Live again.", user_id=user)
    scrape = Scrape(api)
    assert [scrape("backlog_events", stage="embed", lane=lane) for lane in ("live", "bulk")] == [4, 14]
    assert scrape("backlog_streams", stage="embed", lane="bulk") == 2

    batches = SAMPLE // 500 + 1
    for n in range(batches):
        write_all(api, ["Old."] * 499, user_id=f"user-{n % 3}", priority="bulk", occurred_at="2020-01-01")
    status = json.loads(run_cli("status", "--json", "--tenant", "backlog", env=pair.env).stdout)
    assert status["stages"]["embed"]["bulk"]["events"] == pytest.approx(14 + 499 * batches, rel=0.01)


def test_health_and_doctor_say_that_workers_are_gone_or_that_a_stage_has_none(pair):
    api = pair.operators[0]
    health = answer(api.get(f"{api.url}/health"))
    assert (health["status"], health["workers"]) == ("degraded", 0)
    assert health["unattended"] == ["parse", "embed", "link", "consolidate"]

    sql(pair, "INSERT INTO workers VALUES (gen_random_uuid(), '{link}', now() - interval '1 minute')")
    sql(pair, "INSERT INTO workers VALUES (gen_random_uuid(), '{parse,embed}', now() + interval '1 minute')")
    assert answer(api.get(f"{api.url}/health"))["unattended"] == ["link", "consolidate"]
    assert Scrape(api).values("workers") == [1, 1, 0, 0]
    result = run_cli("doctor", env=pair.env, check=False)
    assert result.returncode == 1
    assert "Start `remnant worker --stages link,consolidate`." in result.stdout


def test_doctor_says_where_to_begin_when_nothing_runs(tmp_path):
    result = run_cli("doctor", "--data-dir", tmp_path, check=False)
    assert (result.returncode, result.stderr) == (1, "")
    assert "No `remnant up` is running" in result.stdout
