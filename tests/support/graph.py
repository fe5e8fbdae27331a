"""Short ways to write memories and to read the graph route's answer."""


def created(response):
    assert response.status_code in (200, 201), response.text
    return response.json()


def say(api, content, day=None, **fields):
    """The new episode's id. `day` is one of January 2024."""
    when = {"occurred_at": f"2024-01-{day:02}T12:00:00Z"} if day else {}
    body = {"agent_id": "a", "content": content, "extract": False} | when | fields
    return created(api.post("/episodes", json=body))["episode_id"]


def state(api, fact, **fields):
    return created(api.post("/semantic", json={"agent_id": "a", "fact": fact} | fields))["semantic_id"]


class View:
    def __init__(self, api, agent_id="a", **query):
        self.body = created(api.get(f"/graph/{agent_id}", params=query))
        self.nodes = {node["id"]: node for node in self.body["nodes"]}
        assert len(self.nodes) == len(self.body["nodes"])
        assert {edge[end] for edge in self.body["edges"] for end in ("from", "to")} <= self.nodes.keys()

    def edges(self, kind):
        return {(edge["from"], edge["to"]) for edge in self.body["edges"] if edge["type"] == kind}

    @property
    def entities(self):
        return {node["label"]: node for node in self.nodes.values() if node["type"] == "entity"}

    def mentioning(self, label):
        return {item for item, entity in self.edges("mentions") if entity == self.entities[label]["id"]}
