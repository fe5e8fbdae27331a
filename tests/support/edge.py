"""The Edge process by itself."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


class Edge:
    def __init__(self, folder, address, database_url, flush_seconds):
        self.folder = folder
        self.address = address
        self.url = f"unix://{address}"
        self.command = [sys.executable, "-m", "remnant_cli.edge", f"--socket={address}", f"--folder={folder}"]
        self.command.append(f"--flush-seconds={flush_seconds}")
        self._environment = {**os.environ, "REMNANT_DATABASE_URL": database_url or ""}
        self.process = None

    def start(self):
        self.process = subprocess.Popen(self.command, env=self._environment)
        deadline = time.monotonic() + 60
        while True:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(self.address)) == 0:
                    return
            assert self.process.poll() is None, "Edge stopped as it started"
            assert time.monotonic() < deadline, "Edge did not start"
            time.sleep(0.02)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_edge(folder, database_url=None, flush_seconds=5):
    # pytest's own folders can be too deep for a socket's path.
    with tempfile.TemporaryDirectory() as sockets:
        edge = Edge(Path(folder), Path(sockets) / "edge.sock", database_url, flush_seconds)
        try:
            edge.start()
            yield edge
        finally:
            edge.kill()
