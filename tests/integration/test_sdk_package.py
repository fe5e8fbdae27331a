"""The SDK as its own distribution."""

import importlib.metadata
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
LIGHT = {"httpx", "httpcore", "h11", "anyio", "sniffio", "certifi", "idna", "typing-extensions", "msgspec", "tenacity"}

TYPED_USE = """
from typing import assert_type

from remnant import AsyncRemnant, Remnant
from remnant.types import EpisodeReceipt, Fact, Retrieval, Status

async def use(blocking: Remnant, awaited: AsyncRemnant) -> None:
    assert_type(blocking.episodes.write("text", agent_id="a"), EpisodeReceipt)
    assert_type(await awaited.episodes.write("text", agent_id="a"), EpisodeReceipt)
    assert_type(blocking.retrieve("query", top_k=3), Retrieval)
    assert_type((await awaited.facts.list()).memories, list[Fact])
    assert_type(await awaited.wait_until_settled(), Status)
    # Strict mode reports an ignore that is not needed, so each of these must be an error.
    blocking.episodes.write("text", userid="ana")  # type: ignore[call-arg]
    blocking.retrieve("query", top_k="3")  # type: ignore[arg-type]
    awaited.status()  # type: ignore[unused-coroutine]
"""


def run(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, timeout=240)


def needs(distribution):
    """Everything that installing it brings, without extras."""
    found = {}
    for requirement in map(Requirement, distribution.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            dependency = importlib.metadata.distribution(requirement.name)
            found |= {canonicalize_name(requirement.name): dependency, **needs(dependency)}
    return found


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk")
    built = run("-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT / "sdk")
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(folder.glob("remnant_sdk-*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return importlib.metadata.Distribution.at(next((folder / "site").glob("*.dist-info")))


def test_the_wheel_holds_the_typed_client_alone(installed):
    files = [path for path in installed.files if not path.parts[0].endswith(".dist-info")]
    assert {path.parts[0] for path in files} == {"remnant"}
    assert "remnant/py.typed" in map(str, files)
    assert installed.version == importlib.metadata.version("remnant")


def test_it_brings_no_server_dependency(installed):
    assert set(needs(installed)) <= LIGHT


def test_it_works_with_only_what_it_declares_and_names_the_extra_that_is_missing(installed, tmp_path):
    for distribution in (installed, *needs(installed).values()):
        for top in {path.parts[0] for path in distribution.files} - {"..", "__pycache__"}:
            (tmp_path / top).symlink_to(distribution.locate_file(top))
    extras = installed.metadata.get_all("Provides-Extra")
    assert sorted(extras) == ["autogen", "langchain", "langgraph", "openai"]
    for extra in extras:
        script = f"import remnant; remnant.Remnant(api_key='k').close(); print('made a client'); import remnant.{extra}"
        result = run("-E", "-S", "-c", script, cwd=tmp_path)
        assert result.stdout == "made a client\n", result.stderr
        assert f'"{extra}" extra' in result.stderr.splitlines()[-1]


def test_a_type_checker_sees_results_for_one_client_and_coroutines_for_the_other(tmp_path, monkeypatch):
    (tmp_path / "use.py").write_text(TYPED_USE)
    monkeypatch.setenv("MYPYPATH", str(ROOT / "sdk"))
    # The public signatures hold none of the HTTP library's types, and reading those would triple the time.
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-httpx.*,tenacity.*]\nfollow_imports = skip\n")
    result = run("-m", "mypy", "--strict", "--follow-imports=silent", "use.py", cwd=tmp_path)
    assert result.returncode == 0, result.stdout
