"""Short ways to state and list facts over HTTP."""

from tests.support.calls import answer

AGENT = "aide"


def send(api, method, path, status, **options):
    return answer(api.request(method, path, **options), status)


def state(api, sentence, status=201, **fields):
    return send(api, "POST", "/semantic", status, json={"agent_id": AGENT, "fact": sentence, **fields})


def lives_in(api, town, since, status=201, **fields):
    slot = {"subject": "user", "predicate": "lives_in", "object": town, "cardinality": "one"}
    return state(api, f"The user lives in {town}.", status, **slot, valid_from=since, **fields)


def say(api, content, **fields):
    """An episode that the workers derive nothing from, unless asked."""
    body = {"agent_id": AGENT, "content": content, "extract": False, **fields}
    return send(api, "POST", "/episodes", 201, json=body)["episode_id"]


def tell(api, content=None, at=None, **fields):
    body = {"agent_id": AGENT, "content": content, "occurred_at": at, **fields}
    written = send(api, "POST", "/episodes", 201, json={key: value for key, value in body.items() if value})
    return written["episode_id"]


def current(api):
    api.consolidate(AGENT)
    return [fact["fact"] for fact in listed(api)]


def prompt(api, query):
    return send(api, "POST", "/retrieve", 200, json={"agent_id": AGENT, "query": query})["injection_prompt"]


def listed(api, **filters):
    params = {"agent_id": AGENT, "order": "oldest", "limit": 1000, **filters}
    return send(api, "GET", "/semantic", 200, params=params)["memories"]


def objects(api, **filters):
    return [fact["object"] for fact in listed(api, **filters)]


def intervals(api, **filters):
    facts = listed(api, mode="history", **filters)
    return [(fact["object"], fact["valid_from"][:10], (fact["valid_until"] or "")[:10]) for fact in facts]


def reread(api, fact):
    return send(api, "GET", f"/semantic/{fact['semantic_id']}", 200)


def conflicts(api, **filters):
    return send(api, "GET", "/conflicts", 200, params={"agent_id": AGENT, **filters})["conflicts"]


def resolve(api, conflict, winner, status=200):
    verdict = {"winner_id": winner and winner["semantic_id"]}
    return send(api, "POST", f"/conflicts/{conflict['conflict_id']}/resolve", status, json=verdict)
