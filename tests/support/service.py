"""A real `remnant up`, and HTTP clients for it."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from uuid import uuid4

import httpx
import psutil

from remnant_cli.environment import read_settings
from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.leftovers import is_alive, read_records
from remnant_core.auth.keys import Keys
from tests.support.postgres import on_database

REMNANT = (sys.executable, "-m", "remnant_cli")
SHORT_DELAYS = {"REMNANT_CONSOLIDATE_AFTER_SECONDS": "0.3", "REMNANT_RETRY_SECONDS": "0.05"}
# Long enough for a first start's downloads. It bounds a hang and asserts nothing about speed.
START_SECONDS = 300
_TLS = httpx.create_ssl_context()  # slow to make, and httpx would make one for each client


def eventually(check, timeout=60):
    """Call `check` until it returns something true, and return that. A failed assertion counts as not yet."""
    deadline, pause = time.monotonic() + timeout, 0.02
    while time.monotonic() < deadline:
        with suppress(AssertionError):
            if result := check():
                return result
        time.sleep(pause)
        pause = min(1.3 * pause, 0.25)  # a check competes for the CPU with what it waits for
    result = check()
    assert result, f"still {result!r} after {timeout} s"
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run_cli(*arguments, env=None, check=True, program=REMNANT, **options):
    """Run the `remnant` command to its end."""
    result = subprocess.run(
        [*program, *map(str, arguments)],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=START_SECONDS,
        **options,
    )
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


class Api(httpx.Client):
    """A client with one key, based at /api/v1."""

    def __init__(self, service, tenant, key):
        options = {"timeout": 60, "trust_env": False, "verify": _TLS}
        super().__init__(base_url=f"{service.url}/api/v1", headers={"X-API-Key": key}, **options)
        self.service, self.tenant, self.key, self.url = service, tenant, key, service.url

    def with_key(self, role="write", **binding):
        """A client with another key of this tenant. Bindings: agent_id, user_id, require_user."""
        return self.service.client(self.tenant, role, **binding)

    def settle(self, timeout=60, **filters):
        """Wait until the tenant has no pending work, and return its status."""

        def settled():
            response = self.get("/status", params=filters)
            assert response.status_code == 200, response.text
            assert response.json()["pending"] == 0, f"{response.text}\n{self.service.logs()[-4000:]}"
            return response.json()

        return eventually(settled, timeout)

    def consolidate(self, agent_id, **ids):
        """Ask for consolidation, and wait for it."""
        response = self.post("/consolidate", json={"agent_id": agent_id, **ids})
        assert response.status_code == 202, response.text
        return self.settle()


class Service:
    def __init__(self, root, env=None, *, workers=1, data_dir=None, program=REMNANT):
        self.data_dir = data_dir or root / "data"
        self.env = SHORT_DELAYS | (env or {})
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._root, self._workers, self._program = root, workers, program
        self._folder = DataFolder(self.data_dir)
        self._clients = []

    def launch(self):
        """Start `remnant up` without waiting for it."""
        options = ["--data-dir", self.data_dir, "--port", self.port, "--workers", self._workers]
        with (self._root / "up.out").open("w") as output:
            self.process = subprocess.Popen(
                [*self._program, "up", *map(str, options)],
                env=os.environ | self.env,
                cwd=self._root,
                stdout=output,
                stderr=output,
            )

    def start(self):
        self.launch()
        eventually(lambda: self.process.poll() is not None or "is ready at" in self.output(), START_SECONDS)
        assert self.process.poll() is None, self.logs()
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(120)

    def restart(self, env=None):
        """The same folder and port, with `env` added to the settings. Clients keep working."""
        self.stop()
        self.env |= env or {}
        return self.start()

    def kill(self, child=None):
        """SIGKILL one child (postgres, valkey, edge, api, worker-1), which is then restarted, or else everything."""
        victims = [psutil.Process(self.pids()[child])] if child else self.processes()
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        eventually(lambda: not any(map(is_alive, victims)))
        if child is None:
            self.process.wait()

    def close(self):
        for client in self._clients:
            client.close()
        if self.process:
            self.stop()

    def pids(self):
        return {record.name: record.pid for record in read_records(self._folder.processes)}

    def processes(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    @property
    def settings(self):
        return read_settings(self._folder.published())

    @property
    def database_url(self):
        return self.settings.database_url.get_secret_value()

    @property
    def admin_key(self):
        """The key of the tenant `default`."""
        return self._folder.read_key()

    def sql(self, query, *arguments):
        return on_database(self.database_url, lambda database: database.fetch(query, *arguments))

    def client(self, tenant=None, role="admin", **binding):
        """A client with a new key, by default of a new tenant."""
        tenant = tenant or f"tenant-{uuid4().hex[:12]}"
        key = on_database(self.database_url, lambda database: Keys(database).create(tenant, role, **binding))
        return self.client_with(key, tenant)

    def client_with(self, key, tenant="default"):
        self._clients.append(client := Api(self, tenant, key))
        return client

    def cli(self, *arguments, env=None, check=True):
        """Run a command against this service's data folder."""
        env = {**self.env, "REMNANT_DATA_DIR": str(self.data_dir), **(env or {})}
        return run_cli(*arguments, env=env, check=check, program=self._program, cwd=self._root)

    def output(self):
        """What the latest `remnant up` printed."""
        return (self._root / "up.out").read_text()

    def logs(self):
        """That, and every child's log."""
        files = sorted(self._folder.logs.glob("*.log*"))
        return "\n".join([self.output(), *(f"== {file.name}\n{file.read_text(errors='replace')}" for file in files)])
