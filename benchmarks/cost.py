"""Measure what an episode and a retrieval cost: each process's CPU time, and the bytes that are kept."""

import argparse
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.corpus import read_set
from benchmarks.metrics import table
from benchmarks.service import Service, episode_of, running
from remnant_cli.database import with_database
from remnant_cli.locate import settings_for

_TABLES = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables ORDER BY 2 DESC"


def cpu_ms(service: Service) -> dict[str, float]:
    used = dict.fromkeys(parts := service.parts(), 0.0)
    for name, processes in parts.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                used[name] += 1000 * sum(process.cpu_times()[:4])  # with the children that have ended
    return used


def stored_bytes(service: Service) -> dict[str, int]:
    with settings_for(service.data_dir) as settings:
        tables = dict(map(tuple, with_database(settings, lambda database: database.fetch(_TABLES))))
    files = (service.data_dir / "vectors").rglob("*")
    return {"Postgres": sum(tables.values()), **tables, "Qdrant": sum(512 * file.stat().st_blocks for file in files)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder of conversations, or locomo10.json")
    conversations = read_set(parser.parse_args().set)
    episodes = [episode_of(turn, each.agent_id) for each in conversations for turn in each.turns]
    asked = [(each.agent_id, question.question) for each in conversations for question in each.questions]
    with running(None) as service:
        empty, idle = stored_bytes(service), cpu_ms(service)
        service.write_all(episodes)
        for each in conversations:
            service.call("POST", "/consolidate", {"agent_id": each.agent_id})
        service.settle(pause=1)
        loaded = cpu_ms(service)
        for agent_id, query in asked:
            service.retrieve(agent_id, query)
        queried, full = cpu_ms(service), stored_bytes(service)
    rows = {
        "an episode": {name: (loaded[name] - idle[name]) / len(episodes) for name in idle},
        "a retrieval": {name: (queried[name] - loaded[name]) / len(asked) for name in idle},
    }
    print(table("CPU, ms", rows))
    sizes = {name: (full[name] - empty[name]) // len(episodes) for name in full}
    sizes["the text itself"] = sum(len(each["content"].encode()) for each in episodes) // len(episodes)
    print(table("in", {name: {"bytes an episode": size} for name, size in sizes.items() if size >= 100}))


if __name__ == "__main__":
    main()
