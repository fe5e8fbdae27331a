"""Two APIs, three workers, Postgres, Valkey, Qdrant Edge, Neo4j and a scripted LLM: real processes, on loopback.

`remnant up` stands in for an orchestrator. It starts dead processes again, and does nothing else for them.
"""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil

from tests.faults.load import find_boats
from tests.support.llm import running_llm
from tests.support.neo4j import Neo4jProcess
from tests.support.service import REMNANT, START_SECONDS, Service, eventually, free_port

WORKERS = ("worker-1", "worker-2", "worker-3")


class Cluster:
    def __init__(self, root, settings, stack):
        self.llm = stack.enter_context(running_llm())
        self.llm.facts = find_boats
        self.graph = Neo4jProcess(root)
        stack.callback(self.graph.kill)
        self.service = Service(root, settings | self.llm.env | self.graph.neo4j.env, workers=len(WORKERS))
        stack.callback(self.service.close)
        self._port, self._log = free_port(), stack.enter_context((root / "second-api.log").open("w"))
        self.urls = [self.service.url, f"http://127.0.0.1:{self._port}"]
        with ThreadPoolExecutor(1) as thread:
            graph = thread.submit(self.graph.start)
            self.service.start()
            second = stack.enter_context(self._second_api())
            stack.callback(second.terminate)
            graph.result()
        self.api = self.service.client()
        # The API that is never killed, and so has to reconnect to everything.
        self.survivor = self.service.client_with(self.api.key)
        self.survivor.base_url = f"{self.urls[1]}/api/v1"
        self.until_healthy()

    def _second_api(self):
        command = [*REMNANT, "api", "--data-dir", self.service.data_dir, "--port", str(self._port)]
        return subprocess.Popen(command, stderr=self._log)

    def until_healthy(self):
        def healthy(url):
            with suppress(httpx.TransportError):
                health = self.api.get(f"{url}/health").json()
                return "down" not in health.values()

        eventually(lambda: all(map(healthy, self.urls)), START_SECONDS)

    @contextmanager
    def down(self, name):
        """SIGKILL a process with all that it has started, and keep it from being started again until the block ends."""
        with paused(psutil.Process(self.service.process.pid)):
            children = psutil.Process(self.service.pids()[name]).children(recursive=True)
            self.service.kill(name)
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            killed = self.service.pids()[name]
            yield
        eventually(lambda: self.service.pids().get(name, killed) != killed)

    def worker_in_a_call(self):
        """The name of a worker that is waiting for the LLM, and so holds a lease."""
        port = httpx.URL(self.llm.url).port

        def calling(name):
            with suppress(psutil.NoSuchProcess, KeyError):
                connections = psutil.Process(self.service.pids()[name]).net_connections("tcp")
                return any(each.status == psutil.CONN_ESTABLISHED and each.raddr.port == port for each in connections)

        return eventually(lambda: next(filter(calling, WORKERS), None), START_SECONDS)

    def leases(self, stage):
        return {row["lease"] for row in self.service.sql("SELECT lease FROM checkpoints WHERE stage = $1", stage)} - {
            None
        }


@contextmanager
def paused(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def running_cluster(root, settings):
    with ExitStack() as stack:
        yield Cluster(root, settings, stack)
