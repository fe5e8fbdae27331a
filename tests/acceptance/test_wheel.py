"""The built wheel, installed away from the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.service import free_port, run_cli

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def remnant(tmp_path_factory):
    """The command, in a new environment that borrows this one's libraries but not its link to the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    python = folder / "venv" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    venv.create(folder / "venv", symlinks=True)
    install = ["install", "--quiet", "--no-index", "--no-deps", next(folder.glob("*.whl"))]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # Python does not read the .pth files of a folder that is itself named by one.
    (next(folder.glob("venv/lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    path = subprocess.check_output([python, "-c", "import sys; print(*sys.path, sep='\\n')"], cwd=folder, text=True)
    assert str(ROOT / "core") not in path.splitlines()
    return (os.fspath(python.with_name("remnant")),)


@pytest.fixture(scope="module")
def up(remnant, start_module_service, postgres_server):
    database_url = postgres_server.new_database(migrated=False)
    absent_redis = f"redis://127.0.0.1:{free_port()}"
    env = {"REMNANT_DATABASE_URL": database_url, "REMNANT_REDIS_URL": absent_redis}
    return start_module_service(env, program=remnant, workers=2)


def test_a_url_replaces_its_store_alone(up):
    assert up.pids().keys() == {"edge", "api", "worker-1", "worker-2"}
    assert not (up.data_dir / "postgres").exists()


def test_a_store_of_the_users_that_does_not_answer_is_named(up):
    assert "warning: The store at REMNANT_REDIS_URL does not answer" in up.output()


def test_it_does_the_main_job(up):
    api = up.client_with(up.admin_key)
    for content, day in (("I live in Lisbon.", "2025-01-10"), ("I moved to Ghent.", "2025-08-10")):
        api.post("/episodes", json={"agent_id": "helper", "content": content, "occurred_at": day}).raise_for_status()
    api.consolidate("helper")

    (current,) = api.get("/semantic", params={"agent_id": "helper"}).json()["memories"]
    assert "Ghent" in current["fact"]
    answer = api.post("/retrieve", json={"agent_id": "helper", "query": "Where do I live?"}).json()
    assert current["fact"] in answer["injection_prompt"]
    assert {hit["retrieval_source"] for hit in answer["episodes"]} <= {"qdrant", "graph"}


def test_help_loads_no_server_library(remnant):
    result = run_cli("--help", program=remnant, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "migrate" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"litestar", "asyncpg", "numpy", "qdrant_client", "openai", "neo4j", "rattler"}


def test_a_child_that_refuses_its_settings_ends_the_service_with_its_own_line(up):
    up.sql("UPDATE installation SET value = 'another-model' WHERE name = 'embedding_model'")
    up.kill("worker-2")
    assert up.process.wait(120) == 78
    assert up.output().splitlines()[-1].startswith("error: The stored vectors were made with")
    assert up.output().count("restarting") == 1
