"""Time one stream as it grows, and a small one among many idle streams. The text is generated."""

import argparse
import time
from functools import partial
from pathlib import Path

from benchmarks.generated import ASKED, PLANTED, episode, query
from benchmarks.metrics import percentile, table
from benchmarks.service import Service, running
from benchmarks.speed import milliseconds, spread

STEP = 1000  # the last this many episodes of each size are timed
QUERIES = 200
IDLE_SECONDS = 15
CALM_SECONDS = 12  # for the vector store's last flush


def held(service: Service, agent_id: str) -> int:
    return int(service.call("GET", f"/episodes?agent_id={agent_id}&limit=1")["total"])


def grow(service: Service, agent_id: str, size: int) -> float | None:
    """Milliseconds an episode until every stage is done, over the last ones. None if they were there already."""
    start = held(service, agent_id)
    last = max(start, size - STEP)
    service.write_all([episode(agent_id, number) for number in range(start, last)])
    service.rest()
    started = time.perf_counter()
    written = service.write_all([episode(agent_id, number) for number in range(last, size)])
    service.settle()
    return (time.perf_counter() - started) * 1000 / len(written) if written else None


def ask(service: Service, agent_id: str) -> list[float]:
    return [milliseconds(partial(service.retrieve, agent_id, query(n))) for n in range(QUERIES)]


def calm(service: Service) -> None:
    service.rest()
    time.sleep(CALM_SECONDS)


def idle_cpu(service: Service) -> float:
    """Of one core, in per cent."""
    processes = service.processes()
    before = {process.pid: sum(process.cpu_times()[:2]) for process in processes}
    time.sleep(IDLE_SECONDS)
    used = sum(sum(process.cpu_times()[:2]) - before[process.pid] for process in processes if process.is_running())
    return 100 * used / IDLE_SECONDS


def sizes(service: Service, wanted: list[int]) -> dict[str, dict[str, float]]:
    rows = {}
    for size in sorted(wanted):
        agent_id = f"scale-{size}"
        each = grow(service, agent_id, size)
        calm(service)
        found = [hit["episode"]["raw_content"] for hit in service.retrieve(agent_id, ASKED)["episodes"]]
        if PLANTED not in found:
            raise SystemExit(f"The oldest memory was not found among {size} episodes.")
        rows[f"{size:,}"] = spread("retrieve", ask(service, agent_id)) | {
            "rank of the oldest": found.index(PLANTED) + 1
        }
        rows[f"{size:,}"] |= {"indexing, ms an episode": each} if each else {}
    return rows


def idle_streams(service: Service, count: int) -> dict[str, dict[str, float]]:
    grow(service, f"scale-{STEP}", STEP)
    rows = {}
    for total in dict.fromkeys((start := held(service, "idle"), max(count, start))):
        service.write_all([episode("idle", n + 1) | {"user_id": f"u{n}"} for n in range(start, total)])
        calm(service)
        rows[f"{total:,}"] = {"idle CPU, % of a core": idle_cpu(service)}
        rows[f"{total:,}"]["retrieve p50, ms"] = percentile(ask(service, f"scale-{STEP}"), 0.5)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--idle-streams", type=int, default=10_000)
    parser.add_argument("--data-dir", type=Path, help="keeps what was written between runs")
    given = parser.parse_args()
    with running(given.data_dir) as service:
        if given.sizes:
            print(table("episodes in the stream", sizes(service, given.sizes)), flush=True)
        if given.idle_streams:
            print(table("idle streams", idle_streams(service, given.idle_streams)))


if __name__ == "__main__":
    main()
