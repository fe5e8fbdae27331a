"""A history with every kind of line that an export has, and ways to move one."""

import json
import re
from pathlib import Path

from tests.support.history import AGENTS, call, say, write_history

SAMPLES = Path(__file__).with_name("import_samples")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
HEADER, END = '{"type":"remnant_export","version":1}\n', '{"type":"end"}\n'


def state(api, fact, agent_id="clerk", **fields):
    return call(api, "POST", "/semantic", agent_id=agent_id, fact=fact, **fields)["semantic_id"]


def write_eventful_history(api):
    lisbon, chatter, *_ = write_history(api)
    call(api, "PATCH", "/agents/guide", description="Remembers places and pets", decay={"by_type": {"goal": 7}})
    state(api, "Refunds need approval.", scope="agent", authority="operator", fact_type="constraint")
    call(api, "PATCH", f"/semantic/{state(api, 'The office has a piano.')}", status="archived")
    remote = state(api, "Teo works remotely.", scope="profile", metadata={"seen": [1, 2.5, None]})
    rival = state(api, "Teo sits here.", scope="profile", relations=[{"type": "contradicts", "semantic_id": remote}])
    for conflict in call(api, "GET", "/conflicts")["conflicts"]:
        if rival in conflict["semantic_ids"]:
            call(api, "POST", f"/conflicts/{conflict['conflict_id']}/resolve", winner_id=rival)
    # References from the stream that an export has first to those that it has later.
    call(api, "PATCH", f"/episodes/{chatter}/consolidated", semantic_ids=[rival])
    task = {"kind": "task", "title": "Seating", "tags": ["office"], "outcome": "success", "memories_used": [rival]}
    say(api, "Drew the seating plan 🪑", occurred_at="2024-06-01T08:30+05:30", **task)
    first, second = (say(api, text, "clerk", extract=False) for text in ("Oboe!", "Oboe again!"))
    state(api, "The user hums.", "guide", source_episode_ids=[lisbon, second])
    for source in (first, second):
        state(api, "The user plays the oboe.", source_episode_ids=[source])
    call(api, "DELETE", f"/episodes/{first}")
    for agent_id in AGENTS:
        api.consolidate(agent_id)
    (tortoise,) = [fact for fact in call(api, "GET", "/semantic")["memories"] if "Biscotti" in fact["fact"]]
    call(api, "DELETE", f"/semantic/{tortoise['semantic_id']}")
    for agent_id in AGENTS:
        api.consolidate(agent_id)


def exported(api, **filters):
    response = api.get("/export", params=filters)
    assert response.status_code == 200, response.text
    return response.text


def parsed(export):
    return [json.loads(line) for line in export.split("\n") if line]


def imported(api, export, lines_at_once=1000):
    """Returns the counts that are not zero."""
    lines, total = [f"{line}\n" for line in export.split("\n")[1:-1]], {}
    for start in range(0, len(lines), lines_at_once):
        response = api.post("/import", content=HEADER + "".join(lines[start : start + lines_at_once]))
        assert response.status_code == 200, response.text
        total = {name: total.get(name, 0) + count for name, count in response.json().items()}
    return {name: count for name, count in total.items() if count}


def renumbered(value):
    """The same text, with each id named by where it first occurs."""
    numbers = {}
    return UUID.sub(lambda found: f"#{numbers.setdefault(found[0], len(numbers))}", str(value))


def with_key(api):
    """The variables that aim a command at this client's tenant, over HTTP."""
    return {"REMNANT_API_KEY": api.key}
