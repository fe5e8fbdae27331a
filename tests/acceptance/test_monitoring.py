"""What an operator sees when the LLM fails, hangs or falls behind: metrics, health, traces and the two commands."""

import json
import re
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.support.calls import AGENT, answer, listing, post, refusal, retrieve, settle, try_write, write, write_all
from tests.support.llm import MODEL, TOKENS, Reply, lives_in, running_llm
from tests.support.metrics import Scrape
from tests.support.otlp import running_collector
from tests.support.service import eventually, free_port

METRICS_KEY = "a-secret-for-prometheus"
BULK = {"priority": "bulk", "occurred_at": "2020-01-01"}


@pytest.fixture(scope="module")
def watched(start_module_service):
    with running_llm() as llm, running_collector() as collector:
        service = start_module_service(
            {
                **llm.env,
                "REMNANT_METRICS_KEY": METRICS_KEY,
                "REMNANT_STUCK_SECONDS": "1",
                "REMNANT_MAX_BACKLOG_EVENTS": "10",
                "REMNANT_MAX_BULK_BACKLOG_EVENTS": "20",
                "REMNANT_OTLP_URL": collector.url,
                "OTEL_BSP_SCHEDULE_DELAY": "50",
            }
        )
        llm.refuse = lambda request: (
            Reply('{"ok": true}') if request["messages"][-1]["content"] == '{"ok": true}' else None
        )
        yield SimpleNamespace(service=service, llm=llm, collector=collector)


@pytest.fixture
def service(watched):
    return watched.service


@pytest.fixture
def llm(watched):
    yield watched.llm
    watched.llm.reset()


@pytest.fixture
def operator(service):
    return service.client_with(METRICS_KEY)


def health(api):
    return answer(api.get(f"{api.url}/health"))


def doctor(service, env=None):
    """The exit status, and the findings by part."""
    result = service.cli("doctor", "--json", env=env, check=False)
    return result.returncode, {finding["part"]: finding for finding in json.loads(result.stdout)}


def test_an_outage_of_the_llm_shows_everywhere_and_the_work_ends_with_no_further_write(api, service, llm, operator):
    working, llm.parse = llm.parse, lambda call: Reply("Overloaded.", status=500)
    write(api, "I live in Tartu.")
    eventually(lambda: Scrape(operator)("jobs_total", stage="parse", outcome="postponed") >= 3)
    during = Scrape(operator)
    assert during("stage_stuck", stage="parse") == during("postponed_streams", stage="parse") == 1
    assert during("backlog_events", stage="parse", lane="live") == during("backlog_streams", stage="parse") == 1
    assert during("backlog_age_seconds", stage="parse") > 0
    assert during("dead_letters") == 0
    assert (health(api)["status"], health(api)["stuck"][0]) == ("degraded", "parse")
    assert "status 500" in listing(api, "/status")["errors"][0]["error"]
    table = service.cli("status", "--tenant", api.tenant).stdout
    assert re.search(r"^parse +1 +1 +0:00:\d\d +0 +- +1 +0  stuck$", table, re.MULTILINE), table
    assert "Error at parse (1): The LLM's server answered with status 500." in table

    llm.parse = working
    api.consolidate(AGENT)
    eventually(lambda: health(api)["status"] == "ok")
    after = Scrape(api)
    assert after("stage_stuck") == after("postponed_streams") == after("backlog_events", stage="parse") == 0
    assert after("llm_calls_total", stage="parse", model=MODEL) == 1
    assert after("llm_tokens_total", stage="parse", kind="prompt") == TOKENS["prompt_tokens"]
    assert after("llm_tokens_total", stage="parse", kind="completion") == TOKENS["completion_tokens"]


def test_replies_that_are_useless_past_the_retry_limit_show_as_dead_letters_until_the_llm_recovers(api, service, llm):
    working, llm.parse = llm.parse, lambda call: "I would rather not."
    write(api, "I live in Porto.")
    eventually(lambda: Scrape(api)("dead_letters", stage="parse") == 1)
    eventually(lambda: Scrape(api)("event_failures_total", stage="parse") >= 3)
    assert listing(api, "/status")["failed"] == 1
    assert Scrape(service.client())("dead_letters") == 0

    llm.parse = working
    eventually(lambda: Scrape(api)("dead_letters") == 0)
    settle(api)


def test_a_hanging_llm_is_stuck_work_and_a_tenant_that_outruns_it_is_held_back(api, service, llm, operator):
    other = service.client()
    with llm.holding("parse"):
        first = write_all(api, [f"Old note {n}." for n in range(21)], **BULK)[0]
        eventually(lambda: try_write(api, "An old note.", **BULK).status_code == 429)
        # A backfill's backlog does not hold back the live chat.
        write_all(api, [f"Note {n}." for n in range(11)])
        refused = eventually(lambda: (sent := try_write(api, "A note.")).status_code == 429 and sent)
        assert "REMNANT_MAX_BACKLOG_EVENTS" in refusal(refused, 429)
        assert (refused.json()["code"], refused.headers["retry-after"]) == ("backlog_full", "5")
        total = listing(api)["total"]
        refusal(post(api, "/episodes/batch", episodes=[{"agent_id": AGENT, "content": "A note."}]), 429)
        refusal(post(api, "/semantic", agent_id=AGENT, fact="The user takes notes."), 429)
        assert listing(api)["total"] == total
        assert retrieve(api, "notes")["episodes"]
        answer(api.delete(f"/episodes/{first}"))
        write(other, "Another tenant goes on.")
        assert Scrape(api)("throttled_requests_total", reason="backlog") == 4
        assert Scrape(operator)("backlog_events", stage="parse") == total + 1

        eventually(lambda: "parse" in health(api).get("stuck", ()))
        status, found = doctor(service)
        assert (status, found["work"]["state"]) == (1, "failed")
        assert found["work"]["detail"].startswith("Stuck at parse")
    api.consolidate(AGENT)
    other.consolidate(AGENT)
    eventually(lambda: try_write(api, "Room again.").status_code == 201)
    api.consolidate(AGENT)


def test_a_tenants_key_shows_that_tenant_alone_and_the_metrics_key_shows_all_but_no_names(api, service, operator):
    other, before = service.client(), Scrape(operator)
    write_all(api, ["Ysolde keeps bees.", "Ysolde sells honey."], user_id="marrack")
    api.consolidate(AGENT, user_id="marrack")
    answer(api.get(f"/agents/{AGENT}"))
    refusal(api.get("/no/such/marrack"), 404)
    eventually(lambda: Scrape(api)("events_processed_total", stage="parse") == 2)
    eventually(lambda: Scrape(api)("job_duration_seconds_count", stage="embed") >= 1)
    assert Scrape(api)("http_requests_total", route="/api/v1/episodes/batch", method="POST", status="201") == 1

    assert {sample.name for sample in Scrape(other).samples if sample.value} == {"remnant_store_up", "remnant_workers"}
    after = Scrape(operator)
    assert after("llm_calls_total", stage="parse") == sum(before.values("llm_calls_total", stage="parse")) + 1
    assert not re.search(rf"(?i)ysolde|marrack|{AGENT}|{api.tenant}|[0-9a-f]{{8}}-", after.text)


def test_the_metrics_key_opens_nothing_else_and_a_bound_key_gets_no_metrics(api, operator):
    assert "only reads GET /metrics" in refusal(operator.get("/episodes"), 403)
    refusal(post(operator, "/semantic/batch", memories=[]), 403)
    assert "bound" in refusal(api.with_key("admin", user_id="ana").get(f"{api.url}/metrics"), 403)


def test_the_page_lists_every_metric_and_no_other(operator):
    page = (Path(__file__).parents[2] / "docs" / "monitoring.md").read_text()
    served = {family.name + "_total" * (family.type == "counter") for family in Scrape(operator).families}
    assert set(re.findall(r"^\| `(remnant_\w+)`", page, re.MULTILINE)) == served


def test_a_callers_trace_goes_through_the_request_and_the_jobs_to_the_derived_fact(api, watched, llm):
    llm.finds(lives_in("I live in Vilnius", "Vilnius"))
    trace, caller = uuid4().hex, uuid4().hex[:16]
    body = {"agent_id": AGENT, "user_id": "marrack", "content": "I live in Vilnius."}
    answer(api.post("/episodes", json=body, headers={"traceparent": f"00-{trace}-{caller}-01"}), 201)
    api.consolidate(AGENT, user_id="marrack")

    def named(name, parent):
        spans = watched.collector.spans
        return eventually(lambda: [s for s in spans if (s.trace, s.name, s.parent) == (trace, name, parent)])[0]

    request = named("POST /api/v1/episodes", caller)
    assert (request.service, request.attributes["http.response.status_code"]) == ("remnant-api", 201)
    jobs = {stage: named(stage, request.id) for stage in ("parse", "embed", "link", "consolidate")}
    assert {(job.service, job.attributes["remnant.outcome"]) for job in jobs.values()} == {("remnant-worker", "done")}
    named("embed", named("POST /api/v1/semantic/batch", jobs["consolidate"].id).id)
    assert f'"trace_id": "{trace}"' in watched.service.logs()
    sent = b"".join(watched.collector.bodies)
    assert not [word for word in ("Vilnius", "marrack", AGENT, api.key) if word.encode() in sent]


def test_a_job_links_to_the_traces_of_all_its_events_and_a_broken_header_is_passed_over(api, watched, llm):
    traces = [uuid4().hex, uuid4().hex]
    with llm.holding("parse") as held:
        answer(api.post("/episodes", json={"agent_id": AGENT, "content": "One."}, headers={"traceparent": "?"}), 201)
        assert held.wait(60)
        for trace in traces:
            headers = {"traceparent": f"00-{trace}-{'1' * 16}-01"}
            answer(api.post("/episodes", json={"agent_id": AGENT, "content": "More."}, headers=headers), 201)
    (job,) = eventually(lambda: [s for s in watched.collector.spans if (s.name, s.trace) == ("parse", traces[0])])
    assert (job.links, job.attributes["remnant.events"]) == (traces[1:], 2)
    api.consolidate(AGENT)


def test_doctor_finds_a_sound_service_sound(service):
    result = service.cli("doctor")
    parts = "settings postgres redis qdrant graph api embeddings llm judge schema workers work traces"
    assert re.findall(r"^ok +(\w+)", result.stdout, re.MULTILINE)[:13] == parts.split()
    assert result.stderr == ""


def test_doctor_names_each_broken_part_and_the_setting_that_mends_it(service, tmp_path):
    nowhere = f"127.0.0.1:{free_port()}"
    broken = {
        "redis": ("REMNANT_REDIS_URL", f"redis://:hunter2@{nowhere}"),
        "qdrant": ("REMNANT_QDRANT_URL", f"http://{nowhere}"),
        "graph": ("REMNANT_NEO4J_URL", f"bolt://{nowhere}"),
        "llm": ("REMNANT_LLM_URL", f"http://{nowhere}"),
        "embeddings": ("REMNANT_EMBEDDING_MODEL", str(tmp_path)),
        "api": ("REMNANT_SERVICE_KEY", "hunter2"),
    }
    slips = {"REMNANT_QDRNAT_API_KEY": "hunter2", "REMNANT_OTLP_URL": f"{service.env['REMNANT_OTLP_URL']}/wrong"}
    status, found = doctor(service, dict(broken.values()) | slips)
    assert status == 1
    for part, (variable, _) in broken.items():
        assert (found[part]["state"], variable in found[part]["mend"]) == ("failed", True), found[part]
    assert "remnant rebuild --re-embed" in found["schema"]["detail"]
    assert found["settings"]["mend"] == "Did you mean REMNANT_QDRANT_API_KEY?"
    assert (found["postgres"]["state"], found["traces"]["state"]) == ("ok", "warning")
    assert "hunter2" not in str(found)
