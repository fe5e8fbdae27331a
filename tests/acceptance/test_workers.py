"""`remnant worker` as a process of its own: limited to stages, taking turns, stopped, killed and frozen."""

import os
import signal
import subprocess
from contextlib import ExitStack

import pytest

from tests.support.calls import answer, listing, post, read, write, write_all
from tests.support.llm import running_llm
from tests.support.service import REMNANT, eventually

BULK = {"priority": "bulk", "occurred_at": "2020-01-01"}
# Stands in for a parser that one episode traps in a computation, with the GIL held.
TRAPPED = """
import re
from remnant_cli.main import main
from remnant_worker.stages.parse import ParseStage

async def trapped(*_):
    re.match("(a+)+b", "a" * 64)

ParseStage.run = trapped
main()
"""


@pytest.fixture(scope="module")
def server():
    with running_llm() as llm:
        yield llm


@pytest.fixture(scope="module")
def unstaffed(start_module_service, server):
    """No lease runs out here unless a test shortens it."""
    return start_module_service(server.env | {"REMNANT_LEASE_SECONDS": "3600"}, workers=0)


@pytest.fixture
def llm(server):
    server.reset()
    return server


@pytest.fixture
def api(unstaffed):
    """What an earlier test left undone must not reach this one's workers."""
    unstaffed.sql("DELETE FROM checkpoints")
    return unstaffed.client()


@pytest.fixture
def start_worker(unstaffed, llm, tmp_path):
    with ExitStack() as stack:

        def start(stages="parse", program=REMNANT, **settings):
            env = os.environ | {f"REMNANT_{name.upper()}": str(value) for name, value in settings.items()}
            command = [*program, "worker", "--data-dir", unstaffed.data_dir, "--stages", stages]
            log = stack.enter_context((tmp_path / "worker.log").open("a"))
            worker = stack.enter_context(subprocess.Popen(command, env=env, stderr=log))
            stack.callback(worker.terminate)
            worker.log = (tmp_path / "worker.log").read_text
            return worker

        yield start


def states(api, episode_id):
    return {stage: progress["state"] for stage, progress in read(api, episode_id)["processing"].items()}


def until_parsed(api):
    eventually(lambda: not listing(api, "/status")["stages"]["parse"]["pending"])


def test_workers_that_are_limited_to_stages_do_only_those_and_together_all(api, start_worker, tmp_path):
    episode_id = write(api, "My boat is named Pilchard.")
    # This one needs no Qdrant.
    start_worker("Link, parse", qdrant_url=f"unix://{tmp_path}/none")
    half = {"parse": "done", "link": "done", "embed": "pending", "consolidate": "pending"}
    eventually(lambda: states(api, episode_id) == half)
    start_worker("embed,consolidate")
    eventually(lambda: set(states(api, episode_id).values()) == {"done"})


def test_an_unknown_stage_is_refused_by_name(unstaffed):
    result = unstaffed.cli("worker", env={"REMNANT_WORKER_STAGES": "embed,bake"}, check=False)
    assert result.returncode == 78
    assert "parse,embed,link,consolidate, and not 'embed,bake'" in result.stderr


def test_tenants_take_turns_and_live_work_goes_first_without_starving_a_backfill(api, llm, start_worker):
    small = api.service.client()
    for n in range(2):
        write(api, "backfill", user_id=f"old{n}", **BULK)
    for n in range(12):
        write(api, f"crowd {n}", user_id=f"user{n}")
    for n in range(2):
        write(small, "small", user_id=f"user{n}")
    start_worker(worker_concurrency=1)
    until_parsed(api)
    order = [call.data["episodes"][0]["messages"][0]["text"] for call in llm.calls]
    assert [n for n, text in enumerate(order) if text == "small"] in ([0, 2], [1, 3])
    assert [n for n, text in enumerate(order) if text == "backfill"] == [7, 15]
    assert [text for text in order if "crowd" in text] == [f"crowd {n}" for n in range(12)]


def test_a_backfill_that_hangs_leaves_a_place_for_a_live_write(api, llm, start_worker):
    for n in range(3):
        write(api, "backfill", user_id=f"old{n}", **BULK)
    parse = llm.parse
    with llm.holding("parse") as held:
        hold = llm.parse
        llm.parse = lambda call: (hold if "backfill" in call.text else parse)(call)
        start_worker(worker_concurrency=2)
        assert held.wait(60)
        live = write(api, "live")
        eventually(lambda: states(api, live)["parse"] == "done")
        assert len(llm.asked(about="backfill")) == 1
    until_parsed(api)


def test_on_sigterm_a_running_job_is_finished_and_no_other_is_begun(api, llm, start_worker):
    running, waiting = write(api, "first", user_id="ana"), write(api, "second", user_id="bo")
    worker = start_worker(worker_concurrency=1, drain_seconds=3600)
    with llm.holding("parse") as held:
        assert held.wait(60)
        worker.terminate()
        eventually(lambda: "worker draining" in worker.log())
    assert worker.wait(60) == 0
    assert (states(api, running)["parse"], states(api, waiting)["parse"], len(llm.calls)) == ("done", "pending", 1)
    assert not api.service.sql("SELECT FROM workers")


@pytest.mark.parametrize("drain_seconds", [0, 3600], ids=["time is up", "a second signal"])
def test_a_job_that_outlasts_the_drain_is_handed_back_at_once(api, llm, start_worker, drain_seconds):
    slow = write(api, "slow")
    with llm.holding("parse") as held:
        worker = start_worker(drain_seconds=drain_seconds)
        assert held.wait(60)
        worker.terminate()
        if drain_seconds:
            eventually(lambda: "worker draining" in worker.log())
            worker.send_signal(signal.SIGINT)
        assert worker.wait(60) == 0
    assert '"error"' not in worker.log()
    assert not api.service.sql("SELECT FROM checkpoints WHERE lease IS NOT NULL OR crashes > 0")
    assert states(api, slow)["parse"] == "pending"


def test_an_event_that_kills_its_worker_is_set_aside_alone_until_it_is_retried(api, llm, start_worker):
    before, poison, after = write_all(api, ["before", "poison", "after"])
    bystander, parse, workers = write(api, "bystander", user_id="bo"), llm.parse, []

    def kill_on_poison(call):
        if "poison" in call.text:
            workers[-1].kill()
            workers[-1].wait()
        return parse(call)

    def set_aside():
        if not workers or workers[-1].poll() is not None:
            workers.append(start_worker(lease_seconds=1.5, max_attempts=2))
        return listing(api, "/status")["stages"]["parse"] == {"pending": 0, "failed": 1}

    llm.parse = kill_on_poison
    eventually(set_aside, 180)
    (letter,) = listing(api, "/dead-letters")["dead_letters"]
    assert (letter["items"], letter["attempts"], letter["retry_at"]) == ([poison], 2, None)
    assert "A worker died" in letter["error"]
    assert [states(api, each)["parse"] for each in (before, after, bystander)] == ["done"] * 3
    assert len(llm.asked(about="poison")) <= 4

    llm.reset()
    assert answer(post(api, "/dead-letters/retry"), 202) == {"retried": 1}
    eventually(lambda: states(api, poison)["parse"] == "done")


def test_a_worker_that_is_trapped_in_a_computation_ends_and_says_where(api, start_worker):
    write(api, "trap")
    worker = start_worker(program=(REMNANT[0], "-c", TRAPPED), lease_seconds=0.3)
    try:
        assert worker.wait(60) == 1
    finally:
        worker.kill()
    assert "in trapped" in worker.log()
