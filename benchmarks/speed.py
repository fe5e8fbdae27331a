"""Time a new `remnant up` on some conversations, and then mem0 on the same ones."""

import argparse
import asyncio
import json
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.corpus import Conversation, read_set
from benchmarks.metrics import grade, means, percentile, table
from benchmarks.plot import draw
from benchmarks.service import Service, episode_of, running, temporary_folder
from remnant_core.models.embedder import open_embedder
from remnant_core.settings import Settings
from remnant_core.text.chunks import chunks

APPENDS = 400
IDLE_WRITES = 30

Figures = dict[str, float]


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def spread(name: str, samples: list[float]) -> Figures:
    return {f"{name} p50, ms": percentile(samples, 0.5), f"{name} p95, ms": percentile(samples, 0.95)}


def measure(conversations: list[Conversation]) -> Figures:
    with temporary_folder() as data_dir:
        with running(data_dir) as service:
            figures = _load_and_ask(service, conversations)
            figures["memory, MB"] = sum(process.memory_full_info().pss for process in service.processes()) / 2**20
            figures |= _write(service, conversations)
        with running(data_dir) as service:
            return figures | {"warm start, s": service.start_seconds}


def _load_and_ask(service: Service, conversations: list[Conversation]) -> Figures:
    started = time.perf_counter()
    ids = [service.write_all([episode_of(turn, each.agent_id) for turn in each.turns]) for each in conversations]
    service.settle("embed", pause=0.2)
    rate = sum(map(len, ids)) / (time.perf_counter() - started)
    for each in conversations:
        service.call("POST", "/consolidate", {"agent_id": each.agent_id})
    service.settle()
    times, graded = [], []
    for each, own in zip(conversations, ids, strict=True):
        turn_of, agent_id, now = dict(zip(own, each.turns, strict=True)), each.agent_id, each.now
        for question in each.questions:
            started = time.perf_counter()
            found = service.retrieve(agent_id, question.question, now=now)
            times.append((time.perf_counter() - started) * 1000)
            graded.append(grade(question, [turn_of[hit["episode"]["episode_id"]].id for hit in found["episodes"]]))
    return {"recall@10": means(graded)["recall@10"], **spread("retrieve", times), "load, turns/s": rate}


def _write(service: Service, conversations: list[Conversation]) -> Figures:
    """Appends go back to back, so the workers are busy with the earlier ones meanwhile."""
    turns = [turn for each in conversations for turn in each.turns]
    appends = [
        milliseconds(partial(service.call, "POST", "/episodes", episode_of(turn, "appends")))
        for turn in turns[:APPENDS]
    ]
    indexed = []
    for turn in turns[-IDLE_WRITES:]:
        service.settle()
        time.sleep(0.2)
        started = time.perf_counter()
        service.call("POST", "/episodes", episode_of(turn, "idle"))
        service.settle("embed", pause=0.005)
        indexed.append((time.perf_counter() - started) * 1000)
    return spread("append", appends) | spread("write until indexed", indexed)


async def model_alone(conversations: list[Conversation]) -> float:
    """Turns a second, with nothing else running."""
    embedder, turns = open_embedder(Settings()), [turn for each in conversations for turn in each.turns]
    texts = [
        (f"{turn.speaker}: " if turn.speaker else "") + turn.text[start:end]
        for turn in turns
        for start, end in chunks(turn.text)
    ]
    started = time.perf_counter()
    await embedder.embed(texts)
    await embedder.close()
    return len(turns) / (time.perf_counter() - started)


def measure_mem0(python: Path, conversations: list[Conversation]) -> Figures:
    script = Path(__file__).with_name("mem0_peer.py")
    run = subprocess.run([python, "-P", script], input=msgspec.json.encode(conversations), stdout=subprocess.PIPE)
    if run.returncode:
        raise SystemExit("mem0's run failed; its error is above.")
    result = json.loads(run.stdout.splitlines()[-1])
    questions = [question for each in conversations for question in each.questions]
    return {
        "recall@10": means([grade(*pair) for pair in zip(questions, result["ranked"], strict=True)])["recall@10"],
        **spread("retrieve", result["search_ms"]),
        "load, turns/s": 1000 * len(result["add_ms"]) / sum(result["add_ms"]),
        "memory, MB": result["pss"] / 2**20,
        **spread("append", result["add_ms"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder of conversations, or locomo10.json")
    parser.add_argument("--mem0-python", type=Path, help="a Python that has benchmarks/mem0-requirements.txt installed")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    given = parser.parse_args()
    conversations, load = read_set(given.set), [os.getloadavg()[0]]
    results = {"Remnant": measure(conversations)}
    results["Remnant"]["the model alone, turns/s"] = asyncio.run(model_alone(conversations))
    load.append(os.getloadavg()[0])
    if given.mem0_python:
        results["mem0"] = measure_mem0(given.mem0_python, conversations)
        load.append(os.getloadavg()[0])
    rows = {name: {system: own[name] for system, own in results.items() if name in own} for name in results["Remnant"]}
    print(table("measure", rows))
    print(
        f"{os.cpu_count()} cores; load averages before, between and after: {', '.join(f'{each:.1f}' for each in load)}"
    )
    if given.plot:
        panels = ("recall@10", "retrieve p50, ms", "append p50, ms", "load, turns/s")
        given.plot.write_text(draw({name: rows[name] for name in panels}))


if __name__ == "__main__":
    main()
