"""`remnant remember`, `recall` and `facts`."""

import json

import pytest

from tests.support.calls import listing, settle, state
from tests.support.service import run_cli


def command(api, *arguments, key=None, **options):
    return run_cli(*arguments, env={"REMNANT_API_URL": api.url, "REMNANT_API_KEY": key or api.key}, **options)


def test_what_is_remembered_is_recalled_and_becomes_facts_with_a_history(api):
    assert command(api, "remember", "I", "live in Lisbon.", "--at", "2024-03-01").stdout.startswith("Remembered as ")
    receipt = json.loads(command(api, "remember", "I moved to Ghent.", "--at", "2025-06-01", "--json").stdout)
    assert receipt["agent_id"] == "default"
    settle(api)

    heading, fact, *rest = command(api, "recall", "Where do I live?").stdout.splitlines()
    assert (heading, fact.split()[0], "Ghent" in fact) == ("Facts", "2025-06-01", True)
    assert "  2024-03-01  I live in Lisbon.  [since superseded]" in rest
    owner, now, before = command(api, "facts", "--history").stdout.splitlines()
    assert (owner, now) == ("Agent default, user default", fact)
    assert "Lisbon" in before
    assert before.endswith("[superseded until 2025-06-01]")
    then = json.loads(command(api, "facts", "--as-of", "2024-12-01", "--json").stdout)
    assert [memory["object"] for memory in then["memories"]] == ["Lisbon"]


def test_a_piped_note_goes_to_the_keys_agent_and_cannot_steer_the_terminal(api, tmp_path):
    key = api.with_key(agent_id="coder").key
    (tmp_path / "note.md").write_bytes("Deploy \x1b[2Jon Fridays,\r\nnever später.".encode("utf-16"))
    with (tmp_path / "note.md").open() as note:
        command(api, "remember", "--title", "Rota", "--tag", "ops", "--project", "p", key=key, stdin=note)
    state(api, "Deploys need the VPN.", agent_id="coder")
    (episode,) = listing(api, agent_id="coder", scope="project")["episodes"]
    assert episode["raw_content"] == "Deploy \x1b[2Jon Fridays,\nnever später."
    shown = command(api, "recall", "deploy", "--tag", "OPS", "--project", "p", key=key).stdout
    assert (
        shown == f"Episodes\n  {episode['occurred_at'][:10]}  Rota: Deploy \ufffd[2Jon Fridays, never später.  #ops\n"
    )


@pytest.mark.parametrize(
    ("arguments", "complaint"), [(["remember"], "blank"), (["recall", "x", "--as-of", "soonish"], "as_of")]
)
def test_a_refusal_is_one_line(api, arguments, complaint):
    result = command(api, *arguments, input=" ", check=False)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout, complaint in line) == (1, "", True)
