"""Which memories parsing and consolidation may read, and which may be read together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from remnant_core.episodes.model import Episode
from remnant_core.episodes.read import load_episodes
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class Owner(NamedTuple):
    """One writer's memories for one audience. No cluster and no prompt holds two owners' text.

    Audiences are kept apart so that a fact is never seen more widely than its sources, and writers so that
    "I" means one person and erasing one of them leaves nothing of theirs in another's facts.
    """

    stream_id: UUID
    audience_id: UUID
    agent_id: str
    user_id: str


class Wanted(StrEnum):
    UNPARSED = "unparsed"
    UNCONSOLIDATED = "unconsolidated"  # and neither sealed nor written with `extract: false`


async def find_waiting(
    connection: Connection, stream_id: UUID, ids: Iterable[UUID], wanted: Wanted
) -> dict[Owner, list[UUID]]:
    """Those of `ids` that are episodes with the work still to do, oldest first."""
    waiting = defaultdict[Owner, list[UUID]](list)
    for row in await connection.fetch(SQL["owners"], stream_id, list(set(ids))):
        if row[wanted.value]:
            waiting[Owner(stream_id, row["audience_id"], row["agent_id"], row["user_id"])].append(row["episode_id"])
    return waiting


async def load_waiting(connection: Connection, owner: Owner, ids: Iterable[UUID], wanted: Wanted) -> list[Episode]:
    """Call this just before reading them, so that what was erased while the job ran goes to no model."""
    still = (await find_waiting(connection, owner.stream_id, ids, wanted)).get(owner, [])
    episodes = await load_episodes(connection, still)
    return [episodes[key] for key in still if key in episodes]


async def load_earlier(connection: Connection, episodes: Sequence[Episode], turns: int) -> dict[UUID, list[Episode]]:
    """For each episode, the turns just before it in its conversation, oldest first."""
    known = {episode.episode_id: episode for episode in episodes}
    pairs = await connection.fetch(SQL["earlier"], list(known), turns)
    earlier: dict[UUID, list[Episode]] = {key: [] for key in known}
    known |= await load_episodes(connection, {before for _, before in pairs} - known.keys())
    for key, before in pairs:
        if before in known:
            earlier[key].append(known[before])
    return earlier


async def find_recent(connection: Connection, owner: Owner, window: int) -> dict[UUID, datetime]:
    """The owner's consolidated episodes among the stream's latest `window`, by when they occurred."""
    return {row[0]: row[1] for row in await connection.fetch(SQL["recent"], *owner, window)}


async def find_newest_facts(connection: Connection, owner: Owner, most: int) -> list[UUID]:
    """The owner's current facts, newest first."""
    return [row[0] for row in await connection.fetch(SQL["newest_facts"], *owner, most)]
