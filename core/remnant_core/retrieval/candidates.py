"""Candidate episodes, loaded from Postgres under the request's scope, time and filters, whoever proposed them."""

from datetime import datetime, timedelta, timezone
from typing import Self
from uuid import UUID

import asyncpg
from msgspec import Struct

from remnant_core.episodes.details import wanted_details
from remnant_core.episodes.model import Role
from remnant_core.postgres.database import Connection, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.retrieval.embeddings import Chunk
from remnant_core.retrieval.nearest import Shortlist
from remnant_core.retrieval.reach import Reach
from remnant_core.retrieval.requests import Source, listed

_PIECES = load_queries(__file__)
SQL = {name: query.format(**_PIECES) for name, query in _PIECES.items()}
TRAITS = 10  # the columns that `Candidate.of` reads
_ROLES = {role.value: role for role in Role}


class Candidate(Struct, gc=False):
    """As much of an episode as ranking needs. Of a long one, only the chunks that matched."""

    episode_id: UUID
    thread_id: UUID
    position: int
    role: Role
    speaker: str | None
    occurred_at: datetime
    utc_offset: int
    created_at: datetime
    importance: float
    size: int  # bytes
    source: Source
    chunks: list[Chunk] = []
    texts: list[str] = []
    wanted: bool = True  # a turn by a role or speaker that is filtered out still helps to rank those around it

    @classmethod
    def of(cls, row: asyncpg.Record, source: Source) -> Self:
        episode_id, thread_id, position, role, speaker, at, offset, created_at, importance, size = row[:TRAITS]
        return cls(
            episode_id, thread_id, position, _ROLES[role], speaker, at, offset, created_at, importance, size, source
        )

    @property
    def local_time(self) -> datetime:
        return self.occurred_at.astimezone(timezone(timedelta(seconds=self.utc_offset)))


def eligibility(reach: Reach) -> tuple[object, ...]:
    """The first arguments of every query in `candidates.sql`."""
    request, filters = reach.request, reach.request.filters
    return (
        *(reach.audiences, request.since, reach.until, request.known_at),
        *(listed(filters.session_id), listed(filters.domain), to_json(filters.metadata) if filters.metadata else None),
        *(filters.min_importance, listed(filters.role), listed(filters.speaker), listed(filters.outcome)),
        wanted_details(filters),
    )


async def load_candidates(
    connection: Connection, reach: Reach, model: str, shortlist: Shortlist, sources: dict[UUID, Source]
) -> dict[UUID, Candidate]:
    """An episode that `sources` does not name came by the graph."""
    wanted = [(episode_id, chunk) for episode_id, chunks in shortlist.items() for chunk in chunks]
    if not wanted:
        return {}
    found: dict[UUID, Candidate] = {}
    by_graph = Source.GRAPH
    for row in await connection.fetch(SQL["load"], *eligibility(reach), model, *zip(*wanted, strict=True)):
        if (candidate := found.get(episode_id := row[0])) is None:
            candidate = found[episode_id] = Candidate.of(row, sources.get(episode_id, by_graph))
            candidate.wanted = row[TRAITS]
        candidate.texts.append(row[TRAITS + 1])
        candidate.chunks.append(Chunk(*row[TRAITS + 2 :]))
    return found


async def allowed_episodes(connection: Connection, reach: Reach, limit: int) -> list[UUID]:
    await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # most filters are null
    return [row[0] for row in await connection.fetch(SQL["allowed"], *eligibility(reach), reach.streams, limit)]
