"""A `remnant up` to measure, and a lean HTTP client for it."""

import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
import psutil

from benchmarks.corpus import Conversation, Turn
from remnant_cli.locate import local_service
from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.leftovers import read_records

BATCH = 100
_REMNANT = (sys.executable, "-m", "remnant_cli")


class Service:
    def __init__(self, data_dir: Path, process: subprocess.Popen[str] | None = None, start_seconds: float = 0) -> None:
        self.data_dir, self.start_seconds, self._process = data_dir, start_seconds, process
        found = local_service(data_dir)
        self.url, self.key = found.url, found.api_key
        self._connection = http.client.HTTPConnection(urlsplit(found.url).netloc, timeout=120)
        self._used = time.monotonic()

    def close(self) -> None:
        self._connection.close()

    def as_tenant(self, name: str) -> "Service":
        """Another connection, with the key of a new tenant."""
        command = [*_REMNANT, "keys", "create", "--tenant", name, "--data-dir", str(self.data_dir)]
        other = Service(self.data_dir)
        other.key = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        return other

    def call(self, method: str, route: str, body: object = None) -> Any:
        if time.monotonic() - self._used > 60:  # the server closes idle connections
            self.close()
        headers = {"Content-Type": "application/json", "X-API-Key": self.key}
        self._connection.request(method, f"/api/v1{route}", body and msgspec.json.encode(body), headers)
        response = self._connection.getresponse()
        content, self._used = response.read(), time.monotonic()
        if response.status >= 300:
            raise SystemExit(f"{method} {route} gave {response.status}: {content[:300]!r}")
        return msgspec.json.decode(content)

    def retrieve(self, agent_id: str, query: str, **options: object) -> Any:
        return self.call("POST", "/retrieve", {"agent_id": agent_id, "query": query, **options})

    def write_all(self, episodes: Sequence[dict[str, Any]]) -> list[str]:
        return [
            receipt["episode_id"]
            for start in range(0, len(episodes), BATCH)
            for receipt in self.call("POST", "/episodes/batch", {"episodes": episodes[start : start + BATCH]})[
                "episodes"
            ]
        ]

    def settle(self, stage: str | None = None, pause: float = 0.1) -> None:
        """Wait for one stage, or for all."""
        while True:
            status = self.call("GET", "/status")
            if status["failed"]:
                raise SystemExit(f"Processing failed: {status}")
            if not (status["stages"][stage] if stage else status)["pending"]:
                return
            time.sleep(pause)

    def rest(self) -> None:
        """Wait also for the consolidation that nobody asked for, which `pending` leaves out."""
        while self.call("GET", "/episodes?consolidated=false&limit=1")["total"]:
            time.sleep(2)
        self.settle()

    def load(self, conversation: Conversation) -> dict[str, str]:
        """Each episode's turn id. Turns that the service holds already are not written again."""
        agent_id, turns = conversation.agent_id, conversation.turns
        ids = self.write_all([episode_of(turn, agent_id) | {"idempotency_key": turn.id} for turn in turns])
        self.settle()
        return {episode_id: turn.id for episode_id, turn in zip(ids, turns, strict=True)}

    def processes(self) -> list[psutil.Process]:
        if self._process is None:
            raise SystemExit("This measurement starts the service itself. Stop the one that runs on the data folder.")
        parent = psutil.Process(self._process.pid)
        return [parent, *parent.children(recursive=True)]

    def parts(self) -> dict[str, list[psutil.Process]]:
        """Each child by name, with the processes that it has started."""
        children = {each.name: psutil.Process(each.pid) for each in read_records(DataFolder(self.data_dir).processes)}
        return {name: [child, *child.children(recursive=True)] for name, child in children.items()}


def episode_of(turn: Turn, agent_id: str) -> dict[str, Any]:
    fields = {"agent_id": agent_id, "session_id": turn.session, "role": turn.role, "occurred_at": turn.at}
    return fields | {"content": turn.text} | ({"speaker": turn.speaker} if turn.speaker else {})


@contextmanager
def running(data_dir: Path | None, workers: int = 1, settings: Mapping[str, str] | None = None) -> Iterator[Service]:
    """The service that runs on the folder, or else one of our own there; with no folder, in a temporary one."""
    with ExitStack() as stack:
        data_dir = data_dir or stack.enter_context(temporary_folder())
        if DataFolder(data_dir).published() is not None:
            service = Service(data_dir)
        else:
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            command = [*_REMNANT, "up", "--data-dir", str(data_dir), "--port", str(port), "--workers", str(workers)]
            started, env = time.perf_counter(), {**os.environ, **(settings or {})}
            process = stack.enter_context(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            if not any("is ready at" in line for line in process.stdout or ()):
                raise SystemExit("The service did not start.")
            service = Service(data_dir, process, time.perf_counter() - started)
        stack.callback(service.close)
        yield service


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # run as root, Postgres is another user and must get through
        yield Path(folder, "data")
