"""`remnant mcp` and `remnant connect`, as a client meets them."""

import json
import re
import subprocess
import tomllib

import pytest

from remnant_cli.mcp.project import project_id
from tests.support.calls import read
from tests.support.mcp import at_address, over_http, started
from tests.support.service import REMNANT, run_cli

PROJECT = "example.com/acme/atlas"


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "Atlas")
    git(tmp_path / "Atlas", "remote", "add", "origin", "https://me:s3cret@example.com/Acme/atlas.git")
    return tmp_path / "Atlas"


def entries(*options, cwd):
    """Each client's entry, read from the file that is printed for it."""
    parts = re.split(r"^# ([\w-]+): put this in .*$", run_cli("connect", *options, cwd=cwd).stdout, flags=re.MULTILINE)
    files = dict(zip(parts[1::2], parts[2::2], strict=True))
    return {
        "claude-code": json.loads(files["claude-code"])["mcpServers"]["remnant"],
        "codex": tomllib.loads(files["codex"])["mcp_servers"]["remnant"],
        "cursor": json.loads(files["cursor"])["mcpServers"]["remnant"],
        "opencode": json.loads(files["opencode"])["mcp"]["remnant"],
    }


async def test_the_printed_command_finds_the_local_service_and_its_key_and_offers_the_same_tools(service, repository):
    found = entries("--data-dir", service.data_dir, "--graph", cwd=repository)
    command = found.pop("opencode")["command"]
    for client, entry in found.items():
        assert [entry["command"], *entry["args"]] == [client if part == "opencode" else part for part in command]
    local = service.client_with(service.admin_key)
    async with started(command) as mcp, over_http(local, graph="true") as direct:
        assert await mcp.tools() == await direct.tools()
        episode = read(local, key := (await mcp.call("remember", content="Builds need Java 17."))["id"])
        await mcp.call("forget", id=key)
    assert (episode["agent_id"], episode["scope"], episode["project_id"]) == ("opencode", "project", PROJECT)


async def test_the_printed_address_works_and_each_file_names_the_key_without_holding_it(api, repository):
    user = 'a&b "c" \\ 🦔'
    found = entries("--url", f"{api.url}/", "--user", user, cwd=repository)
    assert found["codex"]["bearer_token_env_var"] == "REMNANT_API_KEY"
    assert [found[client]["headers"]["Authorization"] for client in ("claude-code", "cursor", "opencode")] == [
        "Bearer ${REMNANT_API_KEY}",
        "Bearer ${env:REMNANT_API_KEY}",
        "Bearer {env:REMNANT_API_KEY}",
    ]
    async with at_address(found["codex"]["url"], {"X-API-Key": api.key}) as mcp:
        episode = read(api, (await mcp.call("remember", content="Hello."))["id"])
    assert (episode["agent_id"], episode["user_id"], episode["project_id"]) == ("codex", user, PROJECT)


def test_for_one_client_the_output_is_the_file_alone_and_a_bad_address_is_refused(repository):
    project = 'a "b" \\ 🦔'
    printed = run_cli("connect", "Codex", "--project", project, cwd=repository)
    assert tomllib.loads(printed.stdout)["mcp_servers"]["remnant"]["args"][-1] == project
    assert ".codex/config.toml" in printed.stderr
    assert "should look like" in run_cli("connect", "--url", "localhost:8080", check=False).stderr


def test_every_clone_and_subfolder_of_a_repository_has_one_project_id(repository, tmp_path):
    (inner := repository / "src").mkdir()
    assert project_id(inner) == PROJECT
    for address in ("git@example.com:acme/atlas.git", "ssh://git@example.com:2222/acme/atlas/"):
        git(repository, "remote", "set-url", "origin", address)
        assert project_id(inner) == PROJECT
    git(repository, "remote", "remove", "origin")
    assert project_id(inner) == "Atlas"
    assert project_id(tmp_path) == tmp_path.name


async def test_without_a_service_the_tools_say_so_and_they_work_once_there_is_one(api, tmp_path):
    folder = tmp_path / "data"
    async with started([*REMNANT, "mcp", "--data-dir", folder], {"REMNANT_API_KEY": api.key}) as mcp:
        assert "recall" in await mcp.tools()
        assert f"No `remnant up` is running on {folder}" in await mcp.refusal("recall", query="anything")
        folder.symlink_to(api.service.data_dir)
        assert (await mcp.call("recall", query="anything"))["episodes"] == []


def test_a_refused_key_is_reported_on_standard_error_and_in_the_exit_status(api):
    done = run_cli("mcp", env={"REMNANT_API_URL": api.url, "REMNANT_API_KEY": "rem_sk_wrong"}, input="", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "key" in done.stderr
    assert "Traceback" not in done.stderr
