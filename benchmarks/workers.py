"""Measure how throughput grows with the number of workers, when an LLM's replies are what they wait for."""

import argparse
import time
from collections.abc import Callable

from benchmarks.metrics import table
from benchmarks.service import Service, running
from tests.support.llm import Call, ScriptedLlm, fact, quoted_in, running_llm

REPLY_SECONDS = 0.2
SECONDS = 30  # about how long each run takes, if workers add up


def slowed(script: Callable[[Call], object]) -> Callable[[Call], object]:
    def reply(call: Call) -> object:
        time.sleep(REPLY_SECONDS)
        return script(call)

    return reply


def work_through(service: Service, agent_id: str, count: int) -> float:
    """Episodes a second through every stage. Each is alone in its stream, so it takes two calls and gives a fact."""
    started = time.perf_counter()
    service.write_all([{"agent_id": agent_id, "user_id": f"u{n}", "content": "I own a boat."} for n in range(count)])
    while service.call("GET", f"/semantic?agent_id={agent_id}&limit=1")["total"] < count:
        time.sleep(0.25)
    service.settle()
    return count / (time.perf_counter() - started)


def measure(llm: ScriptedLlm, workers: int, concurrency: int) -> dict[str, float]:
    settings = {"REMNANT_WORKER_CONCURRENCY": str(concurrency), "REMNANT_CONSOLIDATE_AFTER_EPISODES": "1"}
    with running(None, workers, llm.env | settings) as service:
        work_through(service, "warm-up", 4 * workers * concurrency)
        count, calls = round(SECONDS * workers * concurrency / REPLY_SECONDS), len(llm.calls)
        rate = work_through(service, "timed", count)
        return {"episodes": count, "LLM calls": len(llm.calls) - calls, "episodes/s": rate}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--concurrency", type=int, default=1, help="jobs of each stage that a worker runs at once")
    given = parser.parse_args()
    boat = fact("I own a boat", "The user owns a boat.", ("user", "owns", "boat"))
    with running_llm() as llm:
        llm.parse, llm.facts = slowed(llm.parse), slowed(lambda call: quoted_in(call, [boat]))
        rows = {str(workers): measure(llm, workers, given.concurrency) for workers in given.workers}
    first = rows[str(given.workers[0])]["episodes/s"]
    print(table("workers", {name: row | {"times the first": row["episodes/s"] / first} for name, row in rows.items()}))


if __name__ == "__main__":
    main()
