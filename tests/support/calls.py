"""The calls that most HTTP tests make, each checked for its status."""

import json

AGENT = "quill"
JSON = {"Content-Type": "application/json"}


def post(api, path, **body):
    """Posts ASCII escapes, which can carry half a surrogate pair."""
    return api.post(path, content=json.dumps(body), headers=JSON)


def answer(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refusal(response, status=400):
    """The message of an error, whose form is checked."""
    body = answer(response, status)
    assert response.headers["content-type"].startswith("application/json")
    assert all(isinstance(body[field], str) and body[field] for field in ("error", "code"))
    return body["error"]


def try_write(api, content=None, **fields):
    return post(api, "/episodes", **{"agent_id": AGENT, **({} if content is None else {"content": content}), **fields})


def write(api, content=None, **fields):
    """Returns the episode's id."""
    return answer(try_write(api, content, **fields), 201)["episode_id"]


def write_all(api, contents, **fields):
    episodes = [{"agent_id": AGENT, "content": content, **fields} for content in contents]
    return [item["episode_id"] for item in answer(post(api, "/episodes/batch", episodes=episodes), 201)["episodes"]]


def converse(api, turns, **fields):
    episodes = [{"agent_id": AGENT, "speaker": name, "content": text, **fields} for name, text in turns]
    return [item["episode_id"] for item in answer(post(api, "/episodes/batch", episodes=episodes), 201)["episodes"]]


def state(api, fact, **fields):
    return answer(post(api, "/semantic", **{"agent_id": AGENT, "fact": fact, **fields}), 201)


def read(api, episode_id):
    return answer(api.get(f"/episodes/{episode_id}"))


def listing(api, path="/episodes", **filters):
    return answer(api.get(path, params=filters))


def contents(api, **filters):
    return sorted(episode["raw_content"] for episode in listing(api, **filters)["episodes"])


def retrieve(api, query, **options):
    return answer(post(api, "/retrieve", **{"agent_id": AGENT, "query": query, **options}))


def hits(retrieval):
    return [hit["episode"]["episode_id"] for hit in retrieval["episodes"]]


def settle(api):
    """Wait for the workers, and check that they set nothing aside."""
    status = api.settle()
    assert status["failed"] == 0, status
