"""Append events, and the work that they cause, under their streams' locks."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.log.events import Event, EventData, EventType, chain_hash, new_id, payload_digest
from remnant_core.postgres.database import Connection, Database, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.work.stages import READS

SQL = load_queries(__file__)
RECORD = SQL["record"]
STAGES_OF = {kind: " ".join(stage for stage, kinds in READS.items() if kind in kinds) for kind in EventType}
_APPEND = SQL["append"].format(record=RECORD)
_TICK = timedelta(microseconds=1)


def seal(payload: Struct) -> tuple[bytes, str, bytes]:
    """A payload's salt, JSON and digest."""
    salt, body = os.urandom(16), to_json(payload)
    return salt, body, payload_digest(salt, body)


class _Head(Struct):
    position: int
    hash: bytes
    next_time: datetime


class Appender:
    """Holds some streams' locks until its transaction ends."""

    def __init__(self, connection: Connection, tenant: Tenant) -> None:
        self.connection = connection
        self.tenant = tenant
        self._heads: dict[UUID, _Head] = {}
        self._unsaved: list[tuple[Event, Struct | None]] = []

    async def lock(self, stream_ids: Iterable[UUID]) -> None:
        """Take every lock in one call, since only a sorted order rules out deadlock."""
        rows = await self.connection.fetch(SQL["lock"], self.tenant.id, sorted(set(stream_ids)))
        self._heads = {row["stream_id"]: _Head(row["position"], row["hash"], row["next_time"]) for row in rows}

    def holds(self, stream_ids: Iterable[UUID]) -> bool:
        return all(stream_id in self._heads for stream_id in stream_ids)

    def now(self, stream_id: UUID) -> datetime:
        """The time that the stream's next event will carry."""
        return self._heads[stream_id].next_time

    def add(
        self,
        stream_id: UUID,
        type: EventType,
        data: EventData,
        payload: Struct | None = None,
        *,
        event_id: UUID | None = None,
        bulk: bool = False,
    ) -> Event:
        """The event is hashed by `save`, and its data may be replaced until then."""
        head = self._heads[stream_id]
        head.position += 1
        event = Event(
            stream_id=stream_id,
            position=head.position,
            event_id=event_id or new_id(),
            type=type,
            recorded_at=head.next_time,
            data=data,
            bulk=bulk,
        )
        head.next_time += _TICK
        self._unsaved.append((event, payload))
        return event

    async def save(self) -> None:
        if not self._unsaved:
            return
        rows = [self._row(event, payload) for event, payload in self._unsaved]
        self._unsaved = []
        await self.connection.execute(_APPEND, *zip(*rows, strict=True))

    def _row(self, event: Event, payload: Struct | None) -> tuple[object, ...]:
        salt = body = digest = None
        if payload is not None:
            salt, body, digest = seal(payload)
        head, data = self._heads[event.stream_id], to_json(event.data)
        head.hash = chain_hash(head.hash, event, data, digest)
        identity = (event.stream_id, event.position, event.event_id, event.type, event.version, event.bulk)
        return (*identity, event.recorded_at, data, digest, head.hash, salt, body, STAGES_OF[event.type])


@asynccontextmanager
async def appending(database: Database, tenant: Tenant, stream_ids: Iterable[UUID]) -> AsyncIterator[Appender]:
    """One transaction. When this exits without an error, everything added is on disk."""
    async with database.transaction() as connection:
        appender = Appender(connection, tenant)
        await appender.lock(stream_ids)
        yield appender
        await appender.save()
