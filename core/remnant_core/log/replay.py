"""Make a stream's projections in Postgres again from its events. No model is called."""

from typing import TypeVar
from uuid import UUID

import msgspec

from remnant_core.agents.describe import Described, project_described
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.payloads import Parsed, Written
from remnant_core.episodes.projection import project_marks, project_parsed, project_written
from remnant_core.facts.book import FactBook
from remnant_core.facts.projection import BODY, project_statements
from remnant_core.facts.statements import Body, Statement
from remnant_core.log.append import Appender, appending
from remnant_core.log.events import FACT_EVENTS, Event, EventType
from remnant_core.log.read import Entry, read_stream
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_SLOTS_AT_ONCE = 500
Payload = TypeVar("Payload")


async def replay_stream(database: Database, tenant: Tenant, stream_id: UUID) -> None:
    """Writes to the stream wait meanwhile. Readers see the old rows until the new ones are whole."""
    async with appending(database, tenant, [stream_id]) as appender:
        await replay(appender.connection, tenant, stream_id)


async def replay(connection: Connection, tenant: Tenant, stream_id: UUID) -> None:
    await connection.execute(SQL["clear"], stream_id)
    slot_ids: set[UUID] = set()
    async for entries in read_stream(connection, stream_id):
        await project_described(connection, tenant, _payloads(entries, EventType.AGENT_DESCRIBED, Described))
        await project_written(connection, tenant, _payloads(entries, EventType.EPISODE_WRITTEN, Written))
        await project_parsed(connection, tenant, _payloads(entries, EventType.EPISODE_PARSED, Parsed))
        statements: list[Statement[Body]] = []
        for entry in entries:
            event = entry.event
            await project_marks(connection, event)
            if event.type in FACT_EVENTS and entry.body is not None:
                statements.append(Statement(event.event_id, event.position, event.recorded_at, BODY.decode(entry.body)))
        await project_statements(connection, tenant, statements)
        slot_ids.update(statement.body.filed.slot_id for statement in statements)
    slots = list(slot_ids)
    for start in range(0, len(slots), _SLOTS_AT_ONCE):
        book = FactBook(Appender(connection, tenant))
        await book.open(slots[start : start + _SLOTS_AT_ONCE])
        await book.save()


def _payloads(entries: list[Entry], event_type: EventType, payload: type[Payload]) -> list[tuple[Event, Payload]]:
    return [
        (entry.event, msgspec.json.decode(entry.body, type=payload))
        for entry in entries
        if entry.event.type is event_type and entry.body is not None
    ]
