"""Time a new `remnant up` on some conversations, and mem0 on the same ones."""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import msgspec
import psutil
from msgspec import Struct

from benchmarks.corpus import Conversation, Question, read_set
from benchmarks.metrics import grade, means, percentile, table
from benchmarks.plot import draw
from benchmarks.service import Service, episode_of, running, temporary_folder
from remnant_core.models.embedder import open_embedder
from remnant_core.settings import Settings
from remnant_core.text.chunks import chunks

APPENDS = 80  # for each conversation
QUESTIONS_A_TURN = 20
IDLE_WRITES = 30

Figures = dict[str, float]


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def spread(name: str, samples: list[float]) -> Figures:
    return {f"{name} p50, ms": percentile(samples, 0.5), f"{name} p95, ms": percentile(samples, 0.95)}


class Tally(Struct):
    load_seconds: float = 0
    appends: list[float] = []
    retrievals: list[float] = []
    graded: list[dict[str, float]] = []

    def figures(self, turns: int, processes: list[psutil.Process]) -> Figures:
        return {
            "recall@10": means(self.graded)["recall@10"],
            **spread("retrieve", self.retrievals),
            **spread("append", self.appends),
            "load, turns/s": turns / self.load_seconds,
            "memory, MB": sum(process.memory_full_info().pss for process in processes) / 2**20,
        }


class Mem0:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process, self.tally = process, Tally()
        self._call("add", "", [])  # waits for its start

    def load(self, conversation: Conversation) -> None:
        times = self._call("add", conversation.agent_id, conversation.turns)
        self.tally.appends += times
        self.tally.load_seconds += sum(times) / 1000

    def ask(self, agent_id: str, questions: Sequence[Question]) -> None:
        answers = self._call("search", agent_id, [question.question for question in questions])
        for question, (ranked, took) in zip(questions, answers, strict=True):
            self.tally.retrievals.append(took)
            self.tally.graded.append(grade(question, ranked))

    def _call(self, *request: object) -> Any:
        self.process.stdin.write(msgspec.json.encode(request) + b"\n")
        self.process.stdin.flush()
        if not (answer := self.process.stdout.readline()):
            raise SystemExit("mem0's run failed; its error is above.")
        return json.loads(answer)


class Remnant:
    def __init__(self, service: Service) -> None:
        self.service, self.tally = service, Tally()
        self.appends_alone: list[float] = []
        self._turn_ids: dict[str, str] = {}

    def load(self, conversation: Conversation) -> None:
        started = time.perf_counter()
        ids = self.service.write_all([episode_of(turn, conversation.agent_id) for turn in conversation.turns])
        self.service.settle("embed", pause=0.05)
        self.tally.load_seconds += time.perf_counter() - started
        self._turn_ids |= {key: turn.id for key, turn in zip(ids, conversation.turns, strict=True)}
        self.service.rest()

    def append(self, conversation: Conversation) -> None:
        """Back to back: with the worker paused, as if it had another machine, and with it busy on the earlier ones."""
        worker = self.service.parts()["worker-1"][0]
        worker.suspend()
        try:
            self.appends_alone += self._append(conversation, "appends alone")
        finally:
            worker.resume()
        self.service.rest()
        self.tally.appends += self._append(conversation, "appends")
        self.service.rest()

    def _append(self, conversation: Conversation, name: str) -> list[float]:
        bodies = [episode_of(turn, f"{name} to {conversation.agent_id}") for turn in conversation.turns[:APPENDS]]
        return [milliseconds(partial(self.service.call, "POST", "/episodes", body)) for body in bodies]

    def ask(self, conversation: Conversation, questions: Sequence[Question]) -> None:
        for question in questions:
            started = time.perf_counter()
            found = self.service.retrieve(conversation.agent_id, question.question, now=conversation.now)
            self.tally.retrievals.append((time.perf_counter() - started) * 1000)
            ranked = [self._turn_ids[hit["episode"]["episode_id"]] for hit in found["episodes"]]
            self.tally.graded.append(grade(question, ranked))

    def until_indexed(self, conversation: Conversation) -> Iterator[float]:
        for turn in conversation.turns[-IDLE_WRITES:]:
            self.service.settle()
            time.sleep(0.2)
            started = time.perf_counter()
            self.service.call("POST", "/episodes", episode_of(turn, "idle"))
            self.service.settle("embed", pause=0.005)
            yield (time.perf_counter() - started) * 1000


def measure(conversations: list[Conversation], mem0: Mem0 | None) -> dict[str, Figures]:
    """The two take short turns, since a shared machine's speed drifts from one minute to the next."""
    turns, model_seconds = sum(len(each.turns) for each in conversations), 0.0
    with temporary_folder() as data_dir:
        with running(data_dir) as service:
            remnant = Remnant(service)
            for each in conversations:
                remnant.load(each)
                model_seconds += model_alone(each)
                remnant.append(each)
                if mem0:
                    mem0.load(each)
            for each in conversations:
                for start in range(0, len(each.questions), QUESTIONS_A_TURN):
                    remnant.ask(each, questions := each.questions[start : start + QUESTIONS_A_TURN])
                    if mem0:
                        mem0.ask(each.agent_id, questions)
            ours = remnant.tally.figures(turns, service.processes())
            ours["the model alone, turns/s"] = turns / model_seconds
            ours |= spread("append, worker paused,", remnant.appends_alone)
            ours |= spread("write until indexed", list(remnant.until_indexed(conversations[-1])))
        with running(data_dir) as service:
            results = {"Remnant": ours | {"warm start, s": service.start_seconds}}
    return results | ({"mem0": mem0.tally.figures(turns, [psutil.Process(mem0.process.pid)])} if mem0 else {})


def model_alone(conversation: Conversation) -> float:
    """Seconds to embed its turns, in a process that ends: one that shared the model's code would lower the PSS."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(_time_model, [conversation])


def _time_model(conversation: Conversation) -> float:
    embedder = open_embedder(Settings())
    texts = [
        (f"{turn.speaker}: " if turn.speaker else "") + turn.text[start:end]
        for turn in conversation.turns
        for start, end in chunks(turn.text)
    ]
    started = time.perf_counter()
    asyncio.run(embedder.embed(texts))
    return time.perf_counter() - started


@contextmanager
def running_mem0(python: Path | None) -> Iterator[Mem0 | None]:
    if python is None:
        yield None
        return
    theirs = subprocess.check_output([python, "-c", "import sys; print(sys.version)"], text=True).strip()
    print(f"Remnant's Python: {sys.version}\nmem0's Python: {theirs}")
    if theirs != sys.version:
        print("These are not the same build. One compiled without optimisations slows whichever runs on it.")
    command = [python, "-P", Path(__file__).with_name("mem0_peer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Mem0(process)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder of conversations, or locomo10.json")
    parser.add_argument("--mem0-python", type=Path, help="a Python that has benchmarks/mem0-requirements.txt installed")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    given = parser.parse_args()
    conversations, load = read_set(given.set), [os.getloadavg()[0]]
    with running_mem0(given.mem0_python) as mem0:
        results = measure(conversations, mem0)
    load.append(os.getloadavg()[0])
    rows = {name: {system: own[name] for system, own in results.items() if name in own} for name in results["Remnant"]}
    print(table("measure", rows))
    print(f"{os.cpu_count()} cores; load averages before and after: {', '.join(f'{each:.1f}' for each in load)}")
    if given.plot:
        panels = ("recall@10", "retrieve p50, ms", "append p50, ms", "load, turns/s")
        given.plot.write_text(draw({name: rows[name] for name in panels}))


if __name__ == "__main__":
    main()
