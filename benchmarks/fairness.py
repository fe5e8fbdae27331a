"""Time a live chat's writes until they are indexed, while a large backfill waits for the same worker."""

import argparse
import time
from contextlib import closing

from benchmarks.generated import episode
from benchmarks.metrics import table
from benchmarks.service import Service, running
from benchmarks.speed import milliseconds, spread

TURNS = 40
BACKFILL_USERS = 20


def chat(service: Service, agent_id: str, user_id: str) -> dict[str, float]:
    def turn() -> None:
        body = {"agent_id": agent_id, "user_id": user_id, "content": "Which train did we settle on?"}
        route = f"/episodes/{service.call('POST', '/episodes', body)['episode_id']}"
        while service.call("GET", route)["processing"]["embed"]["state"] != "done":
            time.sleep(0.01)

    times = []
    for _ in range(TURNS):
        time.sleep(0.2)
        times.append(milliseconds(turn))
    return spread("until indexed", times)


def waiting(service: Service) -> int:
    return int(service.call("GET", "/status")["stages"]["embed"]["pending"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backfill", type=int, default=30_000, help="episodes; they must outlast the chats")
    size = parser.parse_args().backfill
    with running(None) as service, closing(service.as_tenant("other")) as other:
        rows = {"with no backfill": chat(service, "chat", "ana")}
        service.write_all(
            [episode("archive", n) | {"user_id": f"u{n % BACKFILL_USERS}", "priority": "bulk"} for n in range(size)]
        )
        chats = {
            "in another tenant": (other, "chat", "ana"),
            "in the backfill's tenant": (service, "chat", "ana"),
            "in one of the backfill's streams": (service, "archive", "u0"),
        }
        for label, arguments in chats.items():
            started, before = time.perf_counter(), waiting(service)
            rows[label] = chat(*arguments)
            if not (left := waiting(service)):
                raise SystemExit("The backfill ended before the chats did. Raise --backfill.")
            rows[label]["backfill, episodes/s"] = (before - left) / (time.perf_counter() - started)
    print(table("a live chat", rows))


if __name__ == "__main__":
    main()
