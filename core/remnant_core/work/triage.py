"""List dead letters, and have them tried again now."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

import msgspec
from msgspec import Meta, Struct

from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.errors import NotFound
from remnant_core.fields import Id, Page, Request
from remnant_core.log.events import EventData, EventType
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.stages import StageName

_SQL = load_queries(__file__)
_CHOSEN = _SQL["chosen"].format(theirs=load_queries(__file__, "status")["theirs"])


class DeadLetterQuery(Page, kw_only=True, frozen=True):
    agent_id: Id | None = None
    user_id: Id | None = None
    stage: StageName | None = None


class Retry(Request, kw_only=True, frozen=True):
    """Each field narrows the choice. With none, it is every dead letter that the key sees."""

    agent_id: Id | None = None
    user_id: Id | None = None
    stage: StageName | None = None
    event_ids: Annotated[list[UUID], Meta(max_length=limits.PAGE_ITEMS)] | None = None


class DeadLetter(Struct, kw_only=True, frozen=True):
    event_id: UUID
    event_type: EventType
    stream_id: UUID
    position: int
    items: tuple[UUID, ...]  # the episodes and facts that the event is about
    stage: StageName
    error: str
    attempts: int
    created_at: datetime  # the first failure
    retry_at: datetime | None  # when it is next tried unasked; never, if it kills workers
    tenant: str


class DeadLetterPage(Struct, frozen=True):
    dead_letters: list[DeadLetter]
    total: int


class Retried(Struct, frozen=True):
    retried: int


class Sight(Struct, frozen=True):
    """Whose dead letters are meant. Only an operator's command leaves the tenant open."""

    tenant_id: UUID | None = None
    agent_id: str | None = None
    user_id: str | None = None


def sight_of_key(caller: Caller, filters: DeadLetterQuery | Retry) -> Sight:
    caller.check_binding(filters.agent_id, filters.user_id)
    return Sight(*caller.sight)


async def sight_of_operator(database: Database, tenant: str | None) -> Sight:
    if tenant is None:
        return Sight()
    if (tenant_id := await database.fetchval(_SQL["tenant"], tenant)) is None:
        raise NotFound(f"There is no tenant named '{tenant}'. `remnant keys list` shows the tenants.")
    return Sight(tenant_id)


async def list_dead_letters(database: Database, sight: Sight, query: DeadLetterQuery) -> DeadLetterPage:
    chosen = _arguments(sight, query)
    async with database.snapshot() as connection:
        total = await connection.fetchval(_SQL["count"].format(chosen=_CHOSEN), *chosen)
        rows = await connection.fetch(_SQL["page"].format(chosen=_CHOSEN), *chosen, query.limit, query.offset)
    letters = [
        msgspec.convert({**row, "items": msgspec.json.decode(row["data"], type=EventData).items}, DeadLetter)
        for row in rows
    ]
    return DeadLetterPage(letters, total)


async def retry_dead_letters(database: Database, sight: Sight, retry: Retry) -> Retried:
    """They count as pending again, until a worker has given each one more try."""
    query = _SQL["retry"].format(chosen=_CHOSEN)
    return Retried(await database.fetchval(query, *_arguments(sight, retry), retry.event_ids))


def _arguments(sight: Sight, filters: DeadLetterQuery | Retry) -> tuple[object, ...]:
    return sight.tenant_id, sight.agent_id, sight.user_id, filters.agent_id, filters.user_id, filters.stage
