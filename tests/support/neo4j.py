"""A real Neo4j for the tests: the one at REMNANT_TEST_NEO4J_URL, or else one from Maven Central, on loopback."""

import atexit
import fcntl
import hashlib
import os
import secrets
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from neo4j import GraphDatabase

from remnant_cli.stack.programs import cache_folder
from remnant_core.settings import Settings
from tests.support.service import START_SECONDS, eventually, free_port

SOURCES = Path(__file__).with_name("neo4j_server")
LIST_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
SMALL_JVM = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


@dataclass(frozen=True)
class Neo4j:
    url: str
    user: str
    password: str

    @property
    def env(self):
        """What makes `remnant up` use it."""
        return {"REMNANT_NEO4J_URL": self.url, "REMNANT_NEO4J_USER": self.user, "REMNANT_NEO4J_PASSWORD": self.password}

    @property
    def settings(self):
        return Settings(neo4j_url=self.url, neo4j_user=self.user, neo4j_password=self.password)

    def cypher(self, query, **parameters):
        with GraphDatabase.driver(self.url, auth=(self.user, self.password)) as driver, driver.session() as session:
            return session.run(query, parameters).values()

    def nodes_among(self, ids):
        rows = self.cypher("MATCH (n:Remnant) WHERE n.id IN $ids RETURN n.id", ids=[str(id) for id in ids])
        return {row[0] for row in rows}


@cache
def shared_neo4j():
    """Started at the first call, and stopped when the tests end. Skips the calling test if there can be none."""
    if url := os.environ.get("REMNANT_TEST_NEO4J_URL"):
        return Neo4j(
            url, os.environ.get("REMNANT_TEST_NEO4J_USER", "neo4j"), os.environ.get("REMNANT_TEST_NEO4J_PASSWORD", "")
        )
    server = Neo4jProcess(Path(tempfile.mkdtemp(prefix="remnant-neo4j-")))
    atexit.register(shutil.rmtree, server.folder)
    atexit.register(server.kill)
    return server.start()


class Neo4jProcess:
    """A server that a test may kill, and start again on the same files and port."""

    def __init__(self, folder):
        self.folder, self._port, self._process = folder, free_port(), None
        self.neo4j = Neo4j(f"bolt://127.0.0.1:{self._port}", "neo4j", secrets.token_hex(12))

    def start(self):
        log, home = self.folder / "output", self.folder / "home"
        with log.open("w") as output:
            self._process = process = subprocess.Popen(
                ["java", *SMALL_JVM, "-cp", _classpath(), "Server", home, str(self._port)],
                env={"PATH": os.environ["PATH"]} | ({} if home.exists() else {"NEO4J_PASSWORD": self.neo4j.password}),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
        eventually(lambda: process.poll() is not None or "ready" in log.read_text().splitlines(), START_SECONDS)
        assert process.poll() is None, log.read_text()
        return self.neo4j

    def kill(self):
        if self._process and not self._process.stdin.closed:
            self._process.kill()
            self._process.communicate()


def _classpath():
    if missing := [program for program in ("java", "javac", "mvn") if not shutil.which(program)]:
        pytest.skip(
            f"No Neo4j: install JDK 17 and Maven ({', '.join(missing)} not found), or set REMNANT_TEST_NEO4J_URL."
        )
    classpath, failure = _build()
    if failure:
        pytest.skip(f"No Neo4j: it could not be fetched and built, and REMNANT_TEST_NEO4J_URL is not set. {failure}")
    return classpath


@cache
def _build():
    """The class path, or why there is none. It is kept in the user's cache, by the digest of the sources."""
    digest = hashlib.sha256(b"".join((SOURCES / name).read_bytes() for name in ("pom.xml", "Server.java")))
    folder = cache_folder(Settings()) / f"test-neo4j-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    jars = folder / "jars"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "Server.class").exists() or not all(map(os.path.exists, jars.read_text().split(os.pathsep))):
            try:
                _run("mvn", "-q", "-B", "-f", SOURCES / "pom.xml", LIST_JARS, f"-Dmdep.outputFile={jars}")
                _run("javac", "-proc:none", "-cp", jars.read_text(), "-d", folder, SOURCES / "Server.java")
            except subprocess.CalledProcessError as error:
                return None, error.stdout[:500]
    return f"{folder}{os.pathsep}{jars.read_text()}", None


def _run(*command):
    subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
