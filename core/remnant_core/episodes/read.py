"""Read episodes, under a caller's sight."""

from collections.abc import Iterable
from datetime import timedelta, timezone
from uuid import UUID

import asyncpg
import msgspec

from remnant_core.auth.caller import Caller
from remnant_core.episodes.details import Details, wanted_details
from remnant_core.episodes.model import Episode, Outcome, Part, Role, StageState
from remnant_core.episodes.requests import EpisodeQuery
from remnant_core.errors import Invalid, NotFound
from remnant_core.fields import Order
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.scopes import Scope

SQL = load_queries(__file__)
_PARTS = msgspec.json.Decoder(tuple[Part, ...])
_DETAILS = msgspec.json.Decoder(Details)
_PROCESSING = msgspec.json.Decoder(dict[str, StageState])


class EpisodePage(msgspec.Struct, frozen=True):
    episodes: list[Episode]
    total: int


async def load_episodes(
    connection: Connection, ids: Iterable[UUID], caller: Caller | None = None
) -> dict[UUID, Episode]:
    """Those that exist, and that the caller sees. Without a caller, whoever they belong to."""
    rows = await connection.fetch(SQL["load"], *(caller.sight if caller else (None, None, None)), list(ids))
    return {row["episode_id"]: _to_episode(row) for row in rows}


async def get_episode(connection: Connection, caller: Caller, episode_id: UUID) -> Episode:
    if episode := (await load_episodes(connection, [episode_id], caller)).get(episode_id):
        return episode
    raise NotFound("No episode has that id.")


async def list_episodes(database: Database, caller: Caller, query: EpisodeQuery) -> EpisodePage:
    caller.check_binding(query.agent_id, query.user_id)
    if query.since and query.until and query.since > query.until:
        raise Invalid("The field since must not be later than until.")
    filters = (
        *caller.sight,
        *(query.agent_id, query.user_id, query.session_id, query.project_id, query.task_id, query.document_id),
        *(query.scope, query.domain, query.outcome, query.consolidated, wanted_details(query)),
        *(query.since, query.until),
    )
    direction = "DESC" if query.order is Order.NEWEST else "ASC"
    page = SQL["page"].format(matching=SQL["matching"], direction=direction)
    async with database.snapshot() as connection:
        await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # most filters are null
        total = await connection.fetchval(f"SELECT count(*) {SQL['matching']}", *filters)
        ids = [row[0] for row in await connection.fetch(page, *filters, query.limit, query.offset)]
        episodes = await load_episodes(connection, ids, caller)
    return EpisodePage([episodes[episode_id] for episode_id in ids], total)


def _to_episode(row: asyncpg.Record) -> Episode:
    return Episode(
        episode_id=row["episode_id"],
        agent_id=row["agent_id"],
        user_id=row["user_id"],
        session_id=row["session_id"],
        project_id=row["project_id"],
        task_id=row["task_id"],
        document_id=row["document_id"],
        scope=Scope(row["scope"]),
        position=row["position"],
        role=Role(row["role"]),
        speaker=row["speaker"],
        raw_content=row["raw_content"],
        parts=_PARTS.decode(row["parts"]),
        **msgspec.structs.asdict(_DETAILS.decode(row["details"] or "{}")),
        metadata=msgspec.json.decode(row["metadata"]),
        outcome=Outcome(row["outcome"]),
        extract=row["extract"],
        occurred_at=row["occurred_at"].astimezone(timezone(timedelta(seconds=row["utc_offset"]))),
        created_at=row["created_at"],
        intent=row["intent"],
        parsed_entities=tuple(row["parsed_entities"]),
        domain=row["domain"],
        emotion_signal=row["emotion_signal"],
        importance_score=row["importance_score"],
        retrieval_count=row["retrieval_count"] or 0,
        consolidated=row["consolidated"],
        consolidated_into=tuple(row["consolidated_into"]),
        processing=_PROCESSING.decode(row["processing"] or "{}"),
    )
