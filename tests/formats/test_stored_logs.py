"""A log stored by an earlier build opens whole. Never edit a `log_N.txt`: add one when the format gains something.

Each line is a table's name and one of its rows, as of migration 4.
"""

from datetime import datetime
from pathlib import Path

import pytest

from remnant_core.agents.read import list_agents
from remnant_core.auth.keys import Keys
from remnant_core.episodes.read import list_episodes
from remnant_core.episodes.requests import EpisodeQuery, Message, NewEpisode
from remnant_core.episodes.write import write_episodes
from remnant_core.errors import BatchRefused
from remnant_core.facts.read import list_facts
from remnant_core.facts.requests import FactBatch, FactQuery, Mode, NewFact
from remnant_core.facts.write import write_facts
from remnant_core.fields import Order, Page
from remnant_core.log.events import EventType
from remnant_core.log.replay import replay_stream
from remnant_core.maintenance.chain import check_chain


@pytest.fixture
async def caller(database):
    for line in Path(__file__).with_name("log_1.txt").read_text(encoding="utf-8").splitlines():
        table, row = line.split(" ", 1)
        await database.execute(f"INSERT INTO {table} SELECT * FROM json_populate_record(NULL::{table}, $1)", row)
    keys = Keys(database)
    caller = await keys.authenticate(await keys.create("default"))
    for (stream_id,) in await database.fetch("SELECT stream_id FROM streams"):
        await replay_stream(database, caller.tenant, stream_id)
    return caller


async def test_every_type_of_event_still_verifies_and_replays(database, caller):
    assert {row["type"] for row in await database.fetch("SELECT type FROM events")} == set(EventType)
    async with database.snapshot() as connection:
        for (stream_id,) in await connection.fetch("SELECT stream_id FROM streams"):
            assert await check_chain(connection, stream_id) == []

    episodes = (await list_episodes(database, caller, EpisodeQuery(order=Order.OLDEST))).episodes
    assert [(e.raw_content, e.occurred_at.isoformat(), e.parsed_entities, e.consolidated) for e in episodes] == [
        ("I live in Lisbon.", "2024-01-10T09:00:00+01:00", ("Lisbon",), True),
        ("user: More oboe 🎶\nassistant: Enjoy.", "2024-03-01T12:00:00+00:00", (), False),
        ("I moved to Ghent.", "2024-08-01T12:00:00+00:00", (), False),
    ]
    facts = (await list_facts(database, caller, FactQuery(mode=Mode.HISTORY, order=Order.OLDEST))).memories
    assert [(fact.fact, fact.status) for fact in facts] == [
        ("The user lives in Lisbon.", "superseded"),
        ("The user plays the oboe.", "active"),
        ("Deploys are on Fridays.", "superseded"),
        ("Deploys are on Tuesdays.", "active"),
        ("The user prefers short answers.", "archived"),
        ("The user lives in Ghent.", "active"),
    ]
    (agent,) = (await list_agents(database, caller, Page())).agents
    assert (agent.name, agent.decay.by_type) == ("Aide", {"goal": 7})


async def test_new_writes_still_find_the_old_streams_slots_and_keys(database, caller):
    when = datetime.fromisoformat("2024-01-10T09:00:00+01:00")
    first = {"content": "I live in Lisbon.", "occurred_at": when, "metadata": {"tags": ["home"]}}
    repeats = [
        NewEpisode(agent_id="aide", idempotency_key="first", **first),
        NewEpisode(agent_id="aide", messages=[Message(role="user", content="again", id="m1")]),
    ]
    receipts, new = await write_episodes(database, caller, repeats)
    assert ([receipt.position for receipt in receipts], new) == ([1, 4], False)
    with pytest.raises(BatchRefused, match="erased"):
        await write_episodes(database, caller, [NewEpisode(agent_id="aide", content="x", idempotency_key="gone")])

    home = NewFact(agent_id="aide", fact="Ghent is home.", subject="user", predicate="lives_in", object="Ghent")
    oboe = NewFact(agent_id="aide", fact="The user plays the oboe.")
    stated, new = await write_facts(database, caller, FactBatch(memories=[home, oboe]))
    assert ([fact.evidence_count for fact in stated.memories], new) == ([2, 2], False)
