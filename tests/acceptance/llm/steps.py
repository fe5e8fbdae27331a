"""What the tests of the LLM form share."""

from tests.support.facts import AGENT, listed, send
from tests.support.llm import lives_in
from tests.support.service import eventually

GHENT = lives_in("I moved to Ghent", "Ghent")
LISBON = lives_in("I live in Lisbon", "Lisbon")


def until_idle(api):
    """Unlike `pending`, this covers the consolidation that nobody asked for. That it comes shows there is no loop."""
    eventually(lambda: not api.service.sql("SELECT FROM checkpoints WHERE due_at IS NOT NULL"))


def write(api, *episodes, **fields):
    """In one transaction, so that one job sees them all."""
    items = [{"agent_id": AGENT, **fields, **({"content": e} if isinstance(e, str) else e)} for e in episodes]
    return [
        item["episode_id"] for item in send(api, "POST", "/episodes/batch", 201, json={"episodes": items})["episodes"]
    ]


def tell(api, *episodes, **fields):
    ids = write(api, *episodes, **fields)
    assert api.consolidate(AGENT)["failed"] == 0, status(api)
    return ids


def status(api):
    return send(api, "GET", "/status", 200)


def episode(api, episode_id):
    return send(api, "GET", f"/episodes/{episode_id}", 200)


def sentences(api, **filters):
    return [memory["fact"] for memory in listed(api, **filters)]


def explained(api, memory):
    return send(api, "GET", f"/semantic/{memory['semantic_id']}/explain", 200)
