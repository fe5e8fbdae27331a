"""`remnant up` through its life: started, hurt, killed and started again. One data folder serves every test."""

import re
import signal
import socket
import stat
import subprocess
from contextlib import suppress
from uuid import uuid4

import httpx
import psutil
import pytest

from remnant_cli.stack.leftovers import is_alive
from tests.support.service import REMNANT, eventually, free_port

CHILDREN = {"postgres", "valkey", "edge", "api", "worker-1"}


@pytest.fixture(scope="module")
def shared(start_module_service, tmp_path_factory):
    """Its folder lies under one that only this user can enter, and has a path that no socket could."""
    private = tmp_path_factory.mktemp("private")
    private.chmod(0o700)
    return start_module_service(data_dir=private / "Ana's données, 100%" / ("long" * 30))


@pytest.fixture
def up(shared):
    return shared if shared.process.poll() is None else shared.start()


def remember(service):
    """Write an episode with the saved admin key, and return a check that it is stored once and indexed."""
    api, agent = service.client_with(service.admin_key), uuid4().hex
    written = api.post("/episodes", json={"agent_id": agent, "content": "The spare key is under the blue pot."})
    assert written.status_code == 201, written.text

    def is_indexed():
        with suppress(httpx.TransportError):
            answer = api.post("/retrieve", json={"agent_id": agent, "query": "Where is the spare key?"}).json()
            hits = [(hit["episode"]["episode_id"], hit["retrieval_source"]) for hit in answer.get("episodes", [])]
            return hits == [(written.json()["episode_id"], "qdrant")]

    return is_indexed


def test_it_prints_a_first_request_that_works_when_pasted(up):
    assert f"ready at {up.url}" in up.output()
    assert up.admin_key not in up.logs()
    script = re.search(r"^  KEY=.*?\n\n", up.output(), re.MULTILINE | re.DOTALL).group()
    pasted = subprocess.run(["sh", "-e", "-c", script], capture_output=True, text=True, check=True)
    assert "Lisbon" in pasted.stdout.partition('"injection_prompt"')[2]


def test_only_the_api_has_a_port_and_secrets_and_sockets_are_private(up):
    listening = {
        tuple(connection.laddr)
        for process in up.processes()
        if is_alive(process)
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {("127.0.0.1", up.port)}
    assert stat.S_IMODE((up.data_dir / "api-key").stat().st_mode) == 0o600
    for folder in (up.data_dir, up.data_dir / "run", up.data_dir / "run" / "sockets"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_postgres_commits_to_disk(up):
    (row,) = up.sql("SELECT current_setting('fsync'), current_setting('synchronous_commit')")
    assert tuple(row) == ("on", "on")


def test_only_the_worker_gives_way_when_cores_are_scarce(up):
    own = psutil.Process().nice()
    niceness = {name: psutil.Process(pid).nice() for name, pid in up.pids().items()}
    assert niceness == dict.fromkeys(CHILDREN, own) | {"worker-1": min(own + 10, 19)}


def test_a_second_start_on_the_folder_is_refused_and_harms_nothing(up):
    before = up.pids()
    second = up.cli("up", "--port", free_port(), check=False)
    assert second.returncode == 1
    assert re.fullmatch(r"error: Another `remnant` process is using .*\n", second.stderr)
    assert up.pids() == before
    assert "default" in up.cli("keys", "list").stdout


def test_another_api_process_finds_the_stores_through_the_folder(up):
    port = free_port()

    def agents():
        with suppress(httpx.TransportError):
            url = f"http://127.0.0.1:{port}/api/v1/agents"
            return httpx.get(url, headers={"X-API-Key": up.admin_key}, trust_env=False)

    with subprocess.Popen([*REMNANT, "api", "--data-dir", up.data_dir, "--port", str(port)]) as second:
        try:
            assert eventually(agents).status_code == 200
        finally:
            second.terminate()
    assert second.returncode == 0


def test_every_child_that_dies_is_started_again(up):
    before, earlier = up.pids(), remember(up)
    assert before.keys() == CHILDREN
    for name in CHILDREN:
        up.kill(name)
    eventually(lambda: up.pids().keys() == CHILDREN and not set(up.pids().values()) & set(before.values()))
    eventually(earlier)
    eventually(remember(up))
    assert all(f"{name} was killed by signal 9; restarting" in up.output() for name in CHILDREN)


def test_a_child_that_keeps_dying_waits_longer_each_time(up):
    for _ in range(3):
        killed = up.pids()["valkey"]
        up.kill("valkey")
        eventually(lambda killed=killed: up.pids().get("valkey", killed) != killed)
    first, second = map(float, re.findall(r"valkey .* restarting it in ([\d.]+) s", up.output())[-2:])
    assert second == 2 * first


def test_after_sigkill_of_everything_the_next_start_recovers_with_no_network(up, monkeypatch):
    key, is_indexed = up.admin_key, remember(up)
    up.kill()
    with socket.create_server(("127.0.0.1", 0)) as outside:
        address = f"http://127.0.0.1:{outside.getsockname()[1]}"
        ways_out = ("REMNANT_CONDA_CHANNEL", "HF_ENDPOINT", "http_proxy", "https_proxy")
        monkeypatch.setattr(up, "env", up.env | dict.fromkeys(ways_out, address))
        up.start()
        eventually(is_indexed)
        outside.setblocking(False)
        with pytest.raises(BlockingIOError):
            outside.accept()
    assert up.admin_key == key
    assert "Downloading" not in up.output()


def test_after_sigkill_of_the_parent_the_next_start_stops_what_was_left(up):
    is_indexed, old = remember(up), up.processes()
    # Frozen, these two cannot end with their parent, and keep the port and the database.
    frozen = [psutil.Process(up.pids()[name]) for name in ("api", "postgres")]
    for process in frozen:
        process.suspend()
    up.stop(signal.SIGKILL)
    assert all(map(is_alive, frozen))
    up.start()
    assert not any(map(is_alive, old))
    eventually(is_indexed)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name)
def test_a_signal_stops_every_child(up, how):
    processes, sockets = up.processes(), (up.data_dir / "run" / "sockets").resolve()
    assert up.stop(how) == 0
    assert not any(map(is_alive, processes))
    assert not sockets.exists()
    assert "database system is shut down" in (up.data_dir / "logs" / "postgres.log").read_text().splitlines()[-1]


def test_a_command_on_a_stopped_folder_runs_its_stores_for_that_long(shared):
    shared.stop()
    assert shared.admin_key.removeprefix("rem_sk_")[:12] in shared.cli("keys", "list").stdout
    assert not (shared.data_dir / "postgres" / "postmaster.pid").exists()


def test_a_changed_embedding_model_ends_the_start_with_both_names(shared):
    shared.stop()
    other = {"REMNANT_EMBEDDING_MODEL": "other-model", "REMNANT_EMBEDDING_URL": f"http://127.0.0.1:{free_port()}"}
    result = shared.cli("up", "--port", shared.port, env=other, check=False)
    assert result.returncode == 78
    assert re.fullmatch(r"error: .*MiniLM.*other-model.*remnant rebuild.*", result.stderr.splitlines()[-1])
    assert not (shared.data_dir / "postgres" / "postmaster.pid").exists()
