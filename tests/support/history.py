"""A small history with every kind of event in it, and all that the API says about it."""

AGENTS = ("guide", "clerk")
QUERIES = ("Where do I live?", "What is my tortoise called?", "Who works at Norrby Glass?")


def call(api, method, path, **body):
    response = api.request(method, path, json=body or None)
    assert response.is_success, response.text
    return response.json() if response.content else None


def say(api, content, agent_id="guide", **fields):
    return call(api, "POST", "/episodes", agent_id=agent_id, content=content, **fields)["episode_id"]


def write_history(api):
    call(api, "POST", "/agents", agent_id="guide", name="Guide", description="Remembers places")
    said = ["I live in Lisbon.", "What else is new?", "I moved to Ghent.", "My tortoise is called Biscotti.", "Oops."]
    ids = [say(api, text, session_id="s", occurred_at=f"2024-0{month}-05") for month, text in enumerate(said, 1)]
    say(api, "I grew up in Tartu. " * 150, session_id="s", occurred_at="2024-01-20", priority="bulk")
    say(api, "I work at Norrby Glass.", "clerk", scope="profile", occurred_at="2024-02-01T09:00-07:00")
    slot = {"subject": "team", "predicate": "day", "cardinality": "one", "valid_from": "2024-01-01"}
    facts = [
        call(api, "POST", "/semantic", agent_id="clerk", fact=f"The team meets on {day}.", object=day, **slot)
        for day in ("Monday", "Friday")
    ]
    relations = [{"type": "relates_to", "semantic_id": facts[0]["semantic_id"]}]
    call(api, "POST", "/semantic", agent_id="guide", fact="Teo chairs the team.", relations=relations)
    for agent_id in AGENTS:
        api.consolidate(agent_id)
    call(api, "DELETE", f"/episodes/{ids[-1]}")
    api.settle()
    return ids[:-1]


def answers(api):
    found = {"agents": call(api, "GET", "/agents")}
    for agent_id in AGENTS:
        for path in ("/episodes?", "/semantic?mode=history&", "/conflicts?", f"/graph/{agent_id}?"):
            url = path + ("" if "graph" in path else f"agent_id={agent_id}")
            found[url] = call(api, "GET", url)
        for query in QUERIES:
            found[agent_id, query] = call(api, "POST", "/retrieve", agent_id=agent_id, query=query, now="2025-01-01")
    return _without_counters(found)


def _without_counters(value):
    """Asking moves these."""
    if isinstance(value, dict):
        return {k: _without_counters(v) for k, v in value.items() if k not in ("latency_ms", "retrieval_count")}
    return [_without_counters(item) for item in value] if isinstance(value, list) else value
