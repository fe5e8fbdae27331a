"""Watch each process's memory while agents retrieve, write, change facts and are erased, at a steady pace."""

import argparse
import itertools
import time
from contextlib import suppress

import psutil

from benchmarks.generated import episode, query
from benchmarks.metrics import table
from benchmarks.service import Service, running

USERS = 50
SAMPLES = 10
_TOWNS = ("Lisbon", "Ghent", "Oslo", "Quito", "Osaka", "Tunis", "Perth")


def turn(service: Service, number: int) -> None:
    """Users come and go, so that anything which is kept for each of them would pile up."""
    user_id = f"u{number % USERS + number // 100}"
    service.retrieve("soak", query(number), user_id=user_id)
    move = {"content": f"I moved to {_TOWNS[number % len(_TOWNS)]}."} if number % 11 == 0 else {}
    written = service.call("POST", "/episodes", episode("soak", number) | {"user_id": user_id} | move)
    if number % 97 == 0:
        service.call("DELETE", f"/episodes/{written['episode_id']}")


def megabytes(processes: list[psutil.Process]) -> int:
    """Resident memory. Postgres's processes share their buffers, so there each counts for its share."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss if len(processes) > 1 else process.memory_info().rss
    return round(total / 2**20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--rate", type=float, default=10, help="turns a second: each is a retrieval and a write")
    given, rows, numbers = parser.parse_args(), {}, itertools.count(1)
    with running(None) as service:
        started, number = time.monotonic(), 0
        first = {name: own[0].pid for name, own in service.parts().items()}
        for minutes in (given.minutes * (n + 1) / SAMPLES for n in range(SAMPLES)):
            while time.monotonic() < started + 60 * minutes:
                turn(service, number := next(numbers))
                time.sleep(max(started + number / given.rate - time.monotonic(), 0))
            rows[f"{minutes:g}"] = {"turns": number} | {name: megabytes(own) for name, own in service.parts().items()}
        service.settle()
        if first != {name: own[0].pid for name, own in service.parts().items()}:
            raise SystemExit("A process was started again, so its memory says nothing.")
    print(table("MB at minute", rows))


if __name__ == "__main__":
    main()
