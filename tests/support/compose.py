"""compose.yaml without a container engine: its own commands, variables and health checks, as local processes.

Only the addresses change, to loopback. Qdrant is the stand-in before Edge, and Neo4j is the tests' own.
"""

import json
import os
import pwd
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from remnant_core.settings import Settings
from tests.support.edge import running_edge
from tests.support.neo4j import shared_neo4j
from tests.support.programs import fetched, postgres_programs, program
from tests.support.qdrant_front import qdrant_front
from tests.support.service import START_SECONDS, eventually, free_port

ROOT = Path(__file__).parents[2]


def compose_config(folder, **variables):
    """`docker compose config`, in a folder that has a copy of the file and whatever .env is there."""
    shutil.copy(ROOT / "compose.yaml", folder)
    command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={"HOME": str(folder), **variables}, capture_output=True, text=True)


def example(page, first_words):
    """The one block of a page in docs/ that begins so."""
    (block,) = re.findall(
        rf"^```\w+\n({re.escape(first_words)}.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S
    )
    return block


def write_secrets(folder):
    return subprocess.run([ROOT / "deploy/new-secrets.sh"], cwd=folder, capture_output=True, text=True)


class Compose:
    def __init__(self, folder, stack):
        self._folder, self._stack, neo4j = folder, stack, shared_neo4j()
        write_secrets(folder)
        self.services = json.loads(compose_config(folder, NEO4J_PASSWORD=neo4j.password).stdout)["services"]
        edge = stack.enter_context(running_edge(folder / "qdrant"))
        qdrant = stack.enter_context(qdrant_front(edge, self.env("qdrant", here=False)["QDRANT__SERVICE__API_KEY"]))
        self._ports = {"5432": free_port(), "6379": free_port(), "8080": free_port()}
        self._ports |= {"6333": qdrant.server_port, "7687": urlsplit(neo4j.url).port}
        valkey = Settings().valkey_program
        programs = [
            Path(sys.executable).parent,
            postgres_programs(),
            valkey.parent if valkey else fetched("valkey-server", "9"),
        ]
        self._path = os.pathsep.join([*map(str, programs), os.defpath])
        self._healthy = set()
        self.processes = {}
        self.url = f"http://127.0.0.1:{self._ports['8080']}"

    def env(self, name, here=True):
        variables = self.services[name].get("environment", {})
        return {key: self._here(value) if here else value for key, value in variables.items()}

    def up(self, name, scale=1):
        """Starts what it depends on first, and waits for its health check, or for its end if it does not restart."""
        if name in self._healthy:
            return
        service = self.services[name]
        for needed in service.get("depends_on", ()):
            self.up(needed)
        if "restart" not in service:
            self.run(name, *service["command"])
        elif service.get("command"):
            self.processes[name] = [self._start(name) for _ in range(scale)]
        if "healthcheck" in service:
            eventually(lambda: self._has_ended(name) or self.is_healthy(name), START_SECONDS)
            assert not self._has_ended(name), self.logs()
        self._healthy.add(name)

    def run(self, name, *command, stdin=None):
        """`docker compose run`. Returns the output."""
        for needed in self.services[name].get("depends_on", ()):
            self.up(needed)
        result = subprocess.run(command, stdin=stdin, capture_output=True, text=True, **self._container(name))
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def follow(self, script, files):
        """The `docker compose` lines of an example in the docs. Returns what each `run` printed."""
        printed = []
        for line in script.splitlines():
            match [word for word in shlex.split(line) if word not in ("--rm", "-T", "-d", "--wait")]:
                case ["deploy/new-secrets.sh"]:
                    assert (self._folder / ".env").exists()
                case ["docker", "compose", "up", "--scale", scaled]:
                    name, count = scaled.split("=")
                    self.up(name, int(count))
                case ["docker", "compose", "run", name, *command, "<", file]:
                    with (files / file).open("rb") as stdin:
                        printed.append(self.run(name, *command, stdin=stdin))
                case ["docker", "compose", "run", name, *command]:
                    printed.append(self.run(name, *command))
                case _:
                    raise AssertionError(f"cannot follow: {line}")
        return printed

    def is_healthy(self, name):
        _, *check = self.services[name]["healthcheck"]["test"]
        return subprocess.run(map(self._here, check), capture_output=True, **self._container(name)).returncode == 0

    def logs(self):
        return "\n".join(f"== {log.name}\n{log.read_text()}" for log in self._folder.glob("*.log"))

    def _has_ended(self, name):
        return any(process.poll() is not None for process in self.processes.get(name, ()))

    def _here(self, text):
        text = re.sub(rf"\b({'|'.join(self.services)})(?=:\d{{4}}\b)", "127.0.0.1", text)
        return re.sub(r"\b\d{4}\b", lambda port: str(self._ports.get(port[0], port[0])), text)

    def _container(self, name):
        return {
            "env": {**os.environ, "PATH": self._path, "no_proxy": "127.0.0.1", **self.env(name)},
            "cwd": self._folder,
        }

    def _start(self, name):
        command, options = [*map(self._here, self.services[name]["command"])], self._container(name)
        if name == "postgres":
            command, options = self._as_the_postgres_image(command, options)
        elif name == "redis":
            command += ["--bind", "127.0.0.1"]
        with (self._folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        self._stack.callback(process.wait, 120)
        self._stack.callback(process.send_signal, signal.SIGINT if name == "postgres" else signal.SIGTERM)
        return process

    def _as_the_postgres_image(self, command, options):
        """What that image's entry point does with its three variables."""
        folder, env = Path(self._stack.enter_context(tempfile.TemporaryDirectory())), options["env"]
        (folder / "password").write_text(env["POSTGRES_PASSWORD"])
        options = {"cwd": folder, "env": env | {"PGDATA": str(folder / "data"), "LC_ALL": "C"}}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        initdb = ["initdb", "-U", env["POSTGRES_USER"], "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        create = f"CREATE DATABASE {env['POSTGRES_DB']}".encode()
        subprocess.run(["postgres", "--single", "postgres"], input=create, check=True, capture_output=True, **options)
        return [*command, "-h", "127.0.0.1", "-p", str(self._ports["5432"]), "-k", ""], options


@contextmanager
def composed(folder):
    with ExitStack() as stack:
        yield Compose(folder, stack)
