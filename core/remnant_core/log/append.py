"""Append events, and the work that they cause, under their streams' locks."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.auth.tenant import Tenant
from remnant_core.log.events import Event, EventData, EventType, chain_hash, new_id, payload_digest
from remnant_core.monitoring.tracing import remember_trace
from remnant_core.postgres.database import Connection, Database, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.work.stages import READS, StageName

SQL = load_queries(__file__)
RECORD = SQL["record"]
STAGES_OF = {kind: " ".join(stage for stage, kinds in READS.items() if kind in kinds) for kind in EventType}
# These write events of their own, which a later line of an import may yet bring. See `transfer.holds`.
HELD_STAGES = (StageName.PARSE, StageName.CONSOLIDATE)
_STAGES_OF_IMPORTED = {
    kind: " ".join(stage for stage in stages.split() if stage not in HELD_STAGES) for kind, stages in STAGES_OF.items()
}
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
    last_time: datetime | None


class Appender:
    """Holds some streams' locks until its transaction ends."""

    def __init__(self, connection: Connection, tenant: Tenant) -> None:
        self.connection = connection
        self.tenant = tenant
        self._heads: dict[UUID, _Head] = {}
        self._unsaved: list[tuple[Event, Struct | None, str]] = []

    async def lock(self, stream_ids: Iterable[UUID], *, only_free: bool = False) -> None:
        """Take every lock in one call, since only a sorted order rules out deadlock.

        With `only_free`, streams that are new or locked are passed over: see `holds`.
        """
        query = SQL["lock_free" if only_free else "lock"]
        rows = await self.connection.fetch(query, self.tenant.id, sorted(set(stream_ids)))
        self._heads = {stream_id: _Head(*head) for stream_id, *head in rows}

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
        head.last_time, head.next_time = head.next_time, head.next_time + _TICK
        self._unsaved.append((event, payload, STAGES_OF[type]))
        return event

    def add_imported(
        self, stream_id: UUID, type: EventType, data: EventData, payload: Struct | None, event_id: UUID, at: datetime
    ) -> Event:
        """An event that another log recorded. Its time is kept in any case, and the stream's times still rise."""
        head = self._heads[stream_id]
        fits = at < head.next_time and (head.last_time is None or head.last_time < at)
        event = self.add(stream_id, type, data, payload, event_id=event_id, bulk=True)
        if fits:
            event.recorded_at = head.last_time = at
        else:
            event.data = replace(data, first_recorded_at=at)
        self._unsaved[-1] = (event, payload, _STAGES_OF_IMPORTED[type])
        return event

    async def save(self) -> None:
        if not self._unsaved:
            return
        rows = [self._row(*unsaved) for unsaved in self._unsaved]
        live = [event.event_id for event, *_ in self._unsaved if not event.bulk]
        self._unsaved = []
        await remember_trace(self.connection, live)
        await self.connection.execute(_APPEND, *zip(*rows, strict=True))

    def _row(self, event: Event, payload: Struct | None, stages: str) -> tuple[object, ...]:
        salt = body = digest = None
        if payload is not None:
            salt, body, digest = seal(payload)
        head, data = self._heads[event.stream_id], to_json(event.data)
        head.hash = chain_hash(head.hash, event, data, digest)
        identity = (event.stream_id, event.position, event.event_id, event.type, event.version, event.bulk)
        return (*identity, event.recorded_at, data, digest, head.hash, salt, body, stages)


@asynccontextmanager
async def appending(database: Database, tenant: Tenant, stream_ids: Iterable[UUID]) -> AsyncIterator[Appender]:
    """One transaction. When this exits without an error, everything added is on disk."""
    async with database.transaction() as connection:
        appender = Appender(connection, tenant)
        await appender.lock(stream_ids)
        yield appender
        await appender.save()
