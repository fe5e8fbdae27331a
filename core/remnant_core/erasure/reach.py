"""Follow provenance from what is to be erased to everything that rests on it."""

from collections.abc import Collection
from uuid import UUID

import asyncpg
from msgspec import Struct

from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class Seeds(Struct, kw_only=True, frozen=True):
    """What was asked for."""

    events: Collection[UUID]
    sealed: Collection[UUID] = ()
    whole_agent: str | None = None
    keep_agents: bool = True  # whether other agents outlive their last memory


class Reach(Struct, kw_only=True, frozen=True):
    events: dict[UUID, list[UUID]]  # by stream: the events whose payloads go
    episodes: set[UUID]
    facts: set[UUID]  # those of which no assertion is left
    slots: set[UUID]  # to fold again
    referred_to: set[UUID]  # ids of facts that statements in those slots name
    sealed: dict[UUID, list[UUID]]
    reopened: dict[UUID, list[UUID]]  # episodes that were among the sources of an erased derived fact
    agents: set[str]  # whose writes go
    streams: set[UUID]


async def find_reach(connection: Connection, seeds: Seeds) -> Reach:
    erased = set(seeds.events)
    facts: set[UUID] = set()
    gone = fresh = set(erased)
    while fresh:
        # A fact is gone, under every id that it has had, only when all of its assertions are.
        lost = await connection.fetch(SQL["lost_facts"], list(fresh), list(erased))
        facts |= {row["fact_id"] for row in lost}
        aliases = {alias for row in lost for alias in row["ids"]}
        gone = gone | aliases
        lost_ids = await connection.fetchval(SQL["aliases"], list(facts), list(erased))
        fresh = set(await connection.fetchval(SQL["resting"], list(fresh | aliases), list(erased), lost_ids)) - erased
        erased |= fresh
        gone = gone | fresh

    events = _by_stream(await connection.fetch(SQL["events"], list(erased)))
    rows = await connection.fetch(SQL["writes"], list(erased))
    slots = await connection.fetch(SQL["slots"], list(gone))
    sealed = _by_stream(await connection.fetch(SQL["events"], list(set(seeds.sealed) - erased)))
    reopened = _by_stream(await connection.fetch(SQL["other_sources"], list(erased), list(seeds.sealed)))
    return Reach(
        events=events,
        episodes={row["event_id"] for row in rows if row["is_episode"]},
        facts=facts,
        slots={row["slot_id"] for row in slots},
        referred_to=set(await connection.fetchval(SQL["referred_to"], [row["slot_id"] for row in slots])),
        sealed=sealed,
        reopened=reopened,
        agents={row["agent_id"] for row in rows} - {seeds.whole_agent, ""} if seeds.keep_agents else set(),
        streams={*events, *sealed, *reopened, *(row["stream_id"] for row in slots)},
    )


def _by_stream(rows: list[asyncpg.Record]) -> dict[UUID, list[UUID]]:
    return {row["stream_id"]: row["ids"] for row in rows}
