"""Candidate facts, from Postgres: as they stand or as they were believed, each with whatever took its place."""

from collections.abc import Collection, Iterable
from uuid import UUID

import asyncpg
from msgspec import Struct, structs

from remnant_core.facts.model import Cardinality, Fact, Status
from remnant_core.facts.read import FACT, FactRow, believed
from remnant_core.facts.requests import Mode
from remnant_core.facts.validity import as_read, ends_at, holds, is_standing
from remnant_core.log.events import FACT_EVENTS, EventType
from remnant_core.postgres.database import Connection, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.retrieval.embeddings import Chunk, load_chunks
from remnant_core.retrieval.reach import Reach
from remnant_core.retrieval.requests import listed

_PIECES = load_queries(__file__)
SQL = {name: query.format(**_PIECES) for name, query in _PIECES.items()}

_SUCCESSIONS = 8  # how far a chain of replacements across slots is followed
_VERSIONS = 20
_UNINDEXED_EVENTS, _UNINDEXED_FACTS = 200, 1000


class Belief(FactRow, frozen=True):
    disputed: bool
    chunk: Chunk | None  # none until the embed stage has read its wording


class Beliefs(Struct, frozen=True):
    rows: dict[UUID, Belief]
    heirs: dict[UUID, UUID]  # a fact that does not hold at the moment asked about, and the one that does in its place


async def load_beliefs(
    connection: Connection, reach: Reach, model: str, fact_ids: Collection[UUID], episode_ids: Collection[UUID]
) -> Beliefs:
    """The facts named, those that rest on the episodes named, and the facts that took the place of any of them."""
    fresh = rows = await _load(connection, reach, model, fact_ids, episode_ids)
    history = reach.request.mode is Mode.HISTORY
    for _ in range(_SUCCESSIONS):
        lapsed = [row for row in fresh.values() if history or not holds(row.fact, reach.moment)]
        slots = {row.slot_id for row in lapsed if row.fact.cardinality is Cardinality.ONE}
        fresh = {}
        if slots and reach.request.known_at is None:
            arguments = (reach.audiences, model, list(slots), None if history else reach.moment, _VERSIONS)
            fresh = _rows(reach, await connection.fetch(SQL["slots"], *arguments))
        linked = {key for row in lapsed for key in _links(row.fact, reach) if key not in rows and key not in fresh}
        fresh |= await _load(connection, reach, model, linked, ())
        if not (fresh := {key: row for key, row in fresh.items() if key not in rows}):
            break
        rows |= fresh
    return Beliefs(rows, _heirs(rows, reach))


def answers(fact: Fact, reach: Reach) -> bool:
    """Whether the request's time, mode and type let a fact be returned."""
    request, end = reach.request, ends_at(fact)
    if (types := listed(request.filters.fact_type)) is not None and fact.fact_type not in types:
        return False
    if (request.since and end and end <= request.since) or (reach.until and fact.valid_from > reach.until):
        return False
    return fact.status is not Status.ARCHIVED if request.mode is Mode.HISTORY else holds(fact, reach.moment)


def is_past(fact: Fact, reach: Reach) -> bool:
    return is_standing(fact) and (end := ends_at(fact)) is not None and end <= reach.moment


def has_fact_filters(reach: Reach) -> bool:
    filters = reach.request.filters
    return any(
        value is not None for value in (filters.session_id, filters.domain, filters.metadata, filters.min_importance)
    )


async def allowed_facts(connection: Connection, reach: Reach, among: list[UUID] | None, limit: int) -> list[UUID]:
    filters = reach.request.filters
    metadata = to_json(filters.metadata) if filters.metadata else None
    wanted = (listed(filters.session_id), listed(filters.domain), metadata, filters.min_importance)
    return [
        row[0] for row in await connection.fetch(SQL["allowed"], reach.audiences, reach.streams, *wanted, among, limit)
    ]


async def unindexed_facts(connection: Connection, reach: Reach) -> list[UUID]:
    if not reach.lags:
        return []
    lags = zip(*map(structs.astuple, reach.lags), strict=True)
    types = [*FACT_EVENTS, EventType.ERASED]
    return [
        row[0] for row in await connection.fetch(SQL["unindexed"], *lags, types, _UNINDEXED_EVENTS, _UNINDEXED_FACTS)
    ]


async def recorded_facts(connection: Connection, reach: Reach, model: str, limit: int) -> list[asyncpg.Record]:
    return await connection.fetch(SQL["recorded"], reach.audiences, reach.streams, model, limit)


async def _load(
    connection: Connection, reach: Reach, model: str, fact_ids: Collection[UUID], episode_ids: Collection[UUID]
) -> dict[UUID, Belief]:
    if not fact_ids and not episode_ids:
        return {}
    rows = _rows(reach, await connection.fetch(SQL["load"], reach.audiences, model, list(fact_ids), list(episode_ids)))
    if (known_at := reach.request.known_at) is None or not rows:
        return rows
    then = await believed(connection, reach.caller, {row.slot_id for row in rows.values()}, min(known_at, reach.clock))
    chunks = await load_chunks(connection, model, {row.wording_id for row in then})
    # Conflicts are kept as they stand today, so none is shown for the past.
    return {
        row.fact.semantic_id: Belief(
            **structs.asdict(row), disputed=False, chunk=next(iter(chunks.get(row.wording_id, ())), None)
        )
        for row in then
        if row.audience_id in reach.audiences
    }


def _rows(reach: Reach, records: Iterable[asyncpg.Record]) -> dict[UUID, Belief]:
    rows = {}
    for body, slot_id, wording_id, stream_id, audience_id, disputed, chunk in records:
        fact = as_read(FACT.decode(body), reach.clock)
        rows[fact.semantic_id] = Belief(
            fact, slot_id, wording_id, stream_id, audience_id, disputed, chunk and Chunk(*chunk)
        )
    return rows


def _links(fact: Fact, reach: Reach) -> tuple[UUID, ...]:
    """The way from a fact towards the moment asked about. A history goes both ways."""
    later = () if fact.superseded_by is None else (fact.superseded_by,)
    if reach.request.mode is Mode.HISTORY:
        return (*later, *fact.supersedes[:_VERSIONS])
    return fact.supersedes[:_VERSIONS] if fact.valid_from > reach.moment else later


def _heirs(rows: dict[UUID, Belief], reach: Reach) -> dict[UUID, UUID]:
    holding = {key for key, row in rows.items() if holds(row.fact, reach.moment)}
    of_slot = {rows[key].slot_id: key for key in holding if rows[key].fact.cardinality is Cardinality.ONE}
    heirs = {}
    for key in rows.keys() - holding:
        seen, at = set(), key
        while at not in holding and at not in seen:
            seen.add(at)
            at = of_slot.get(rows[at].slot_id) or next(
                (link for link in _links(rows[at].fact, reach) if link in rows), at
            )
        if at in holding:
            heirs[key] = at
    return heirs
