"""Measure how throughput grows with the number of workers, when an LLM's replies are what they wait for."""

import argparse
import time
from collections.abc import Callable

from benchmarks.metrics import table
from benchmarks.service import Service, running
from tests.support.llm import Call, ScriptedLlm, fact, quoted_in, running_llm

REPLY_SECONDS = 0.2
SECONDS = 30  # about how long each run takes, if workers add up
BACKLOG = 8  # episodes kept waiting for each job that can run


def slowed(script: Callable[[Call], object]) -> Callable[[Call], object]:
    def reply(call: Call) -> object:
        time.sleep(REPLY_SECONDS)
        return script(call)

    return reply


def work_through(service: Service, agent_id: str, count: int, backlog: int | None = None) -> float:
    """Episodes a second through every stage. Each is alone in its stream, so it takes two calls and gives a fact.

    They are written all at once, or as fast as keeps `backlog` of them waiting.
    """
    started, written, done = time.perf_counter(), 0, 0
    while done < count:
        users = range(written, min(count, done + (backlog or count)))
        service.write_all([{"agent_id": agent_id, "user_id": f"u{n}", "content": "I own a boat."} for n in users])
        written += len(users)
        time.sleep(0.25)
        done = service.call("GET", f"/semantic?agent_id={agent_id}&limit=1")["total"]
    service.settle()
    return count / (time.perf_counter() - started)


def measure(llm: ScriptedLlm, workers: int, concurrency: int) -> dict[str, float]:
    settings = {"REMNANT_WORKER_CONCURRENCY": str(concurrency), "REMNANT_CONSOLIDATE_AFTER_EPISODES": "1"}
    with running(None, workers, llm.env | settings) as service:
        places = workers * concurrency
        work_through(service, "warm-up", 4 * places)
        count = round(SECONDS * places / REPLY_SECONDS)
        return {
            "sustained": work_through(service, "sustained", count, BACKLOG * places),
            "all at once": work_through(service, "at-once", count),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--concurrency", type=int, default=1, help="jobs of each stage that a worker runs at once")
    given = parser.parse_args()
    boat = fact("I own a boat", "The user owns a boat.", ("user", "owns", "boat"))
    with running_llm() as llm:
        llm.parse, llm.facts = slowed(llm.parse), slowed(lambda call: quoted_in(call, [boat]))
        rows = {str(workers): measure(llm, workers, given.concurrency) for workers in given.workers}
    first = rows[str(given.workers[0])]
    gains = {name: {f"{load}, times the first": row[load] / first[load] for load in row} for name, row in rows.items()}
    print(table("workers; episodes a second", {name: row | gains[name] for name, row in rows.items()}))


if __name__ == "__main__":
    main()
