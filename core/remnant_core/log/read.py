"""Read the log."""

from collections.abc import AsyncIterator
from datetime import datetime
from uuid import UUID

import asyncpg
import msgspec

from remnant_core.auth.caller import Caller
from remnant_core.errors import Misconfigured
from remnant_core.fields import Id, Page
from remnant_core.log.events import VERSION, Event, EventData, EventType
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_PAGE = 1000


class Entry(msgspec.Struct, frozen=True):
    event: Event
    body: str | None  # the payload's JSON; None if the event has none, or it was erased


class EventQuery(Page, kw_only=True, frozen=True):
    agent_id: Id | None = None
    user_id: Id | None = None
    type: EventType | None = None


class LoggedEvent(msgspec.Struct, kw_only=True, frozen=True):
    event_id: UUID
    stream_id: UUID
    position: int
    type: EventType
    version: int
    recorded_at: datetime
    data: EventData
    hash: str
    erased: bool


class EventPage(msgspec.Struct, frozen=True):
    events: list[LoggedEvent]
    total: int


def to_event(row: asyncpg.Record) -> Event:
    if row["version"] > VERSION:
        raise Misconfigured(f"The log holds an event of version {row['version']}, from a newer build. Upgrade Remnant.")
    return Event(
        stream_id=row["stream_id"],
        position=row["position"],
        event_id=row["event_id"],
        type=EventType(row["type"]),
        version=row["version"],
        bulk=row["bulk"],
        recorded_at=row["recorded_at"],
        data=msgspec.json.decode(row["data"], type=EventData),
    )


async def read_stream(connection: Connection, stream_id: UUID) -> AsyncIterator[list[Entry]]:
    """A whole stream with its payloads, in order, a page at a time. Times are those of first recording."""
    after = 0
    while rows := await connection.fetch(SQL["stream_page"], stream_id, after, _PAGE):
        yield [Entry(to_event(row).as_first_recorded(), row["body"]) for row in rows]
        after = rows[-1]["position"]


async def list_events(database: Database, caller: Caller, query: EventQuery) -> EventPage:
    caller.check_binding(query.agent_id, query.user_id)
    async with database.snapshot() as connection:
        streams = await connection.fetchval(SQL["streams"], *caller.sight, query.agent_id, query.user_id)
        total = await connection.fetchval(SQL["count"], streams, query.type)
        rows = await connection.fetch(SQL["page"], streams, query.type, query.limit, query.offset)
    events = [
        LoggedEvent(
            event_id=row["event_id"],
            stream_id=row["stream_id"],
            position=row["position"],
            type=EventType(row["type"]),
            version=row["version"],
            recorded_at=row["recorded_at"],
            data=msgspec.json.decode(row["data"], type=EventData),
            hash=row["hash"].hex(),
            erased=row["erased"],
        )
        for row in rows
    ]
    return EventPage(events, total)
