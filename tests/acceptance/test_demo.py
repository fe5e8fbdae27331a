"""`remnant demo` on a service that is in use."""

import re

from tests.support.calls import contents, listing, write
from tests.support.service import run_cli


def test_the_demo_shows_a_fact_change_and_leaves_the_users_memories_alone(service):
    api = service.client_with(service.admin_key)
    for scope in ("user", "profile", "project"):
        write(api, "The place where I live is Kaunas.", agent_id="demo", scope=scope, extract=False)
    agents = [agent["agent_id"] for agent in listing(api, "/agents", limit=1000)["agents"]]

    output = service.cli("demo").stdout
    before, after = re.findall(r"<remnant-memory>.*?</remnant-memory>", output, re.DOTALL)
    assert "Lisbon" in before
    assert "Ghent" not in before
    assert "Ghent" in after
    assert re.search(r"superseded .*Lisbon", output)
    assert re.search(r"now +active .*Ghent", output)
    assert "Kaunas" not in output
    assert [agent["agent_id"] for agent in listing(api, "/agents", limit=1000)["agents"]] == agents
    assert len(contents(api, agent_id="demo")) == 3

    again = service.cli("demo", "--keep").stdout
    assert again.count("superseded ") == output.count("superseded ")
    kept = again.split()[-1]
    assert "I moved to Ghent." in contents(api, agent_id=kept)
    for agent_id in (kept, "demo"):
        api.post("/erase", json={"agent_id": agent_id}).raise_for_status()


def test_without_a_running_service_it_says_what_to_start(tmp_path):
    result = run_cli("demo", "--data-dir", tmp_path, check=False)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "remnant up" in line
