"""Single writes that arrive together share a commit, and each is still answered as if it were alone."""

import asyncio
from collections import Counter

import asyncpg
import httpx

from tests.support.calls import AGENT, contents, write

USERS = [f"u{number}" for number in range(12)]


def sending(client, content, **fields):
    return asyncio.create_task(client.post("/episodes", json={"agent_id": AGENT, "content": content, **fields}))


def client_of(api):
    return httpx.AsyncClient(base_url=api.base_url, headers=api.headers, timeout=60, trust_env=False)


class Held:
    """Keeps one user's stream locked, with enough writes waiting on it that the API counts as busy."""

    def __init__(self, api, client):
        self._api, self._client = api, client

    async def __aenter__(self):
        episode_id = write(self._api, "First.", user_id="held", extract=False)
        self._connection = await asyncpg.connect(self._api.service.database_url)
        await self._connection.execute("BEGIN")
        await self._connection.execute(
            "SELECT FROM streams WHERE stream_id = (SELECT stream_id FROM events WHERE event_id = $1) FOR UPDATE",
            episode_id,
        )
        self.waiting = [sending(self._client, f"Held {n}.", user_id="held", extract=False) for n in range(5)]
        return self

    async def __aexit__(self, *_):
        await self._connection.close()


def commits(api, responses):
    ids = [response.json()["episode_id"] for response in responses]
    return api.service.sql("SELECT count(DISTINCT xmin::text) FROM events WHERE event_id = ANY($1)", ids)[0][0]


async def test_a_locked_stream_holds_up_only_its_own_writes(api):
    async with client_of(api) as client:
        async with Held(api, client) as held:
            sent = [sending(client, f"Note {n}.", user_id=user, extract=False) for n in range(4) for user in USERS]
            responses = await asyncio.gather(*sent)
            assert not any(task.done() for task in held.waiting)
        responses += await asyncio.gather(*held.waiting)

    assert {response.status_code for response in responses} == {201}
    assert await asyncio.to_thread(commits, api, responses) < len(responses)
    assert contents(api, user_id="u3") == [f"Note {n}." for n in range(4)]
    assert contents(api, user_id="held") == ["First.", *(f"Held {n}." for n in range(5))]


async def test_in_a_group_each_write_is_repeated_or_refused_by_itself(api):
    write(api, "Kept.", idempotency_key="old", extract=False)
    async with client_of(api) as client:
        async with Held(api, client) as held:
            twins = [sending(client, "Twin.", idempotency_key="new", extract=False) for _ in range(8)]
            others = [
                sending(client, "Kept.", idempotency_key="old", extract=False),
                sending(client, "Another body.", idempotency_key="old", extract=False),
                sending(client, " "),
                sending(client, "Plain.", extract=False),
            ]
            twins, others = await asyncio.gather(*twins), await asyncio.gather(*others)
        await asyncio.gather(*held.waiting)

    assert Counter(response.status_code for response in twins) == {201: 1, 200: 7}
    assert len({response.json()["episode_id"] for response in twins}) == 1
    assert [response.status_code for response in others] == [200, 409, 400, 201]
    assert contents(api, user_id="default") == ["Kept.", "Plain.", "Twin."]
