"""Recognise what a stream has seen before: idempotency keys and message ids."""

from collections.abc import Iterable
from datetime import datetime
from typing import Self
from uuid import UUID

import msgspec

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import Erased, KeyReused
from remnant_core.log.append import Appender
from remnant_core.log.events import Event
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


def repeat_key(tenant: Tenant, stream_id: UUID, kind: str, name: str) -> UUID:
    return tenant.surrogate(kind, str(stream_id), name)


def request_digest(tenant: Tenant, request: msgspec.Struct) -> UUID:
    # Requests omit their defaults, so a field added in a later release leaves old digests valid.
    return tenant.surrogate("request", msgspec.json.encode(request, order="sorted").decode())


async def load_seen(database: Database, keys: list[UUID]) -> dict[UUID, bool]:
    """The keys that were seen before, each with whether its write has been erased."""
    return {row["key"]: row["erased"] for row in await database.fetch(SQL["load"], keys)} if keys else {}


class FirstWrite(msgspec.Struct, frozen=True):
    event_id: UUID
    position: int
    recorded_at: datetime
    erased: bool = False

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(event.event_id, event.position, event.recorded_at)

    def unless_erased(self) -> Self:
        if self.erased:
            raise Erased("This was written before and has since been erased. It is not written again.")
        return self


class Repeats:
    """Use it under the streams' locks, so that parallel writes with one key meet here one at a time."""

    def __init__(self, appender: Appender) -> None:
        self._appender = appender
        self._first: dict[UUID, FirstWrite] = {}
        self._digests: dict[UUID, UUID | None] = {}
        self._new: list[UUID] = []

    async def load(self, keys: Iterable[UUID]) -> None:
        if wanted := list(keys):
            for row in await self._appender.connection.fetch(SQL["load"], wanted):
                self._first[row["key"]] = FirstWrite(
                    row["event_id"], row["position"], row["recorded_at"], row["erased"]
                )
                self._digests[row["key"]] = row["digest"]

    def find(self, key: UUID, request: msgspec.Struct | None = None) -> FirstWrite | None:
        """With a request, the key must have come with the same one, and its write must still be there."""
        first = self._first.get(key)
        if first is not None and request is not None:
            first.unless_erased()
            if self._digests[key] != request_digest(self._appender.tenant, request):
                raise KeyReused("This idempotency_key came with another body before. Use a new key for a new write.")
        return first

    def remember(self, key: UUID, first: FirstWrite, request: msgspec.Struct | None = None) -> None:
        self._first[key] = first
        self._digests[key] = None if request is None else request_digest(self._appender.tenant, request)
        self._new.append(key)

    async def save(self) -> None:
        """Call it after the appender's own `save`."""
        if self._new:
            events = [self._first[key].event_id for key in self._new]
            digests = [self._digests[key] for key in self._new]
            await self._appender.connection.execute(SQL["save"], self._new, events, digests)
