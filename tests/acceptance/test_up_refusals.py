"""What stands in the way of a start gets one clear line, and leaves nothing running."""

import signal
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from remnant_cli.stack.leftovers import is_alive
from tests.support.service import eventually, free_port, run_cli


def refusal(*arguments, env=None):
    """The error line. Only lines of progress may come before it."""
    result = run_cli(*arguments, env=env, check=False)
    *progress, last = result.stderr.splitlines()
    assert result.returncode != 0
    assert result.stdout == ""
    assert all(line.endswith(" ...") for line in progress), result.stderr
    assert last.startswith("error: "), result.stderr
    return last


@pytest.fixture
def refused_up(tmp_path):
    return lambda **env: refusal("up", "--data-dir", tmp_path / "data", "--port", free_port(), env=env)


@pytest.fixture
def empty_site(tmp_path):
    """A server that has nothing to download."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "no")) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_taken_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in refusal("up", "--data-dir", tmp_path, "--port", port)


def test_a_data_folder_that_is_a_file(refused_up, tmp_path):
    (tmp_path / "data").touch()
    assert f"Cannot use {tmp_path / 'data'} as the data folder" in refused_up()


def test_a_bad_setting_is_named_and_its_value_is_not_shown(refused_up):
    line = refused_up(REMNANT_LEASE_SECONDS="hunter2")
    assert "REMNANT_LEASE_SECONDS" in line
    assert "hunter2" not in line


@pytest.mark.parametrize("url", ["hunter2", "postgresql://ana:hunter2@127.0.0.1:port/memory"])
def test_a_database_url_that_is_not_one(url):
    line = refusal("migrate", env={"REMNANT_DATABASE_URL": url})
    assert "REMNANT_DATABASE_URL" in line
    assert "hunter2" not in line


def test_a_failed_download_of_a_program(refused_up, empty_site, tmp_path):
    line = refused_up(
        REMNANT_CACHE_DIR=str(tmp_path / "cache"), REMNANT_CONDA_CHANNEL=empty_site, REMNANT_POSTGRES_BIN_DIR=""
    )
    assert "Could not download postgresql" in line
    assert "REMNANT_POSTGRES_BIN_DIR" in line


def test_a_failed_download_of_the_model(refused_up, empty_site, postgres_url, tmp_path):
    line = refused_up(
        REMNANT_DATABASE_URL=postgres_url, REMNANT_MODEL_DIR=str(tmp_path / "models"), HF_ENDPOINT=empty_site
    )
    assert "all-MiniLM-L6-v2" in line


def test_a_folder_for_the_judge_that_lacks_its_files(refused_up, postgres_url, tmp_path):
    line = refused_up(REMNANT_DATABASE_URL=postgres_url, REMNANT_JUDGE_MODEL_DIR=str(tmp_path))
    assert f"{tmp_path} must hold model.safetensors and tokenizer.json" in line


def test_a_program_of_the_users_that_is_missing(refused_up, tmp_path):
    assert f"Cannot run {tmp_path / 'initdb'}" in refused_up(REMNANT_POSTGRES_BIN_DIR=str(tmp_path))


def test_a_child_that_never_starts_is_given_up_with_its_last_words(refused_up, postgres_url, tmp_path):
    program = tmp_path / "valkey"
    program.write_text("#!/bin/sh\necho out of cheese\nexit 3\n")
    program.chmod(0o700)
    line = refused_up(REMNANT_DATABASE_URL=postgres_url, REMNANT_VALKEY_PROGRAM=str(program))
    assert "valkey exited with status 3: out of cheese" in line


def test_a_child_that_refuses_its_settings_ends_the_start_with_its_own_line(refused_up, postgres_url, tmp_path):
    line = refused_up(REMNANT_DATABASE_URL=postgres_url, REMNANT_RANKING_FILE=str(tmp_path / "absent.json"))
    assert line.startswith("error: The ranking file cannot be read")


def test_a_signal_during_a_download_stops_it(start_service, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        channel = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = {"REMNANT_CACHE_DIR": str(tmp_path), "REMNANT_CONDA_CHANNEL": channel, "REMNANT_POSTGRES_BIN_DIR": ""}
        up = start_service(env, wait=False)
        up.launch()
        download = psutil.Process(eventually(lambda: up.pids().get("download")))
        assert up.stop(signal.SIGINT) == 0
    assert not is_alive(download)


@pytest.mark.parametrize("command", [("worker",), ("keys", "list")], ids=" ".join)
def test_a_command_with_no_service_to_find_names_the_default_folder(command, tmp_path):
    line = refusal(*command, env={"HOME": str(tmp_path), "XDG_DATA_HOME": ""})
    assert f"No `remnant up` is running on {tmp_path}" in line
    assert not any(tmp_path.iterdir())
