"""What the log holds. A released event type and version is never changed: add a new version instead."""

import hashlib
import os
import time
from datetime import UTC, datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

VERSION = 1


class EventType(StrEnum):
    AGENT_DESCRIBED = "agent_described"
    EPISODE_WRITTEN = "episode_written"
    EPISODE_PARSED = "episode_parsed"
    EPISODES_CONSOLIDATED = "episodes_consolidated"
    EPISODES_REOPENED = "episodes_reopened"
    FACT_ASSERTED = "fact_asserted"
    FACT_RETRACTED = "fact_retracted"
    FACT_MARKED = "fact_marked"
    FACT_ID_KEPT = "fact_id_kept"
    FACTS_WITHDRAWN = "facts_withdrawn"
    CONFLICT_RESOLVED = "conflict_resolved"
    ERASED = "erased"


FACT_EVENTS = frozenset(
    {
        EventType.FACT_ASSERTED,
        EventType.FACT_RETRACTED,
        EventType.FACT_MARKED,
        EventType.FACT_ID_KEPT,
        EventType.FACTS_WITHDRAWN,
        EventType.CONFLICT_RESOLVED,
    }
)


class EventData(Struct, frozen=True, omit_defaults=True):
    """The part of an event that can never be erased, so it holds ids and times alone."""

    items: tuple[UUID, ...] = ()  # the episodes and facts whose state it changed
    facts: tuple[UUID, ...] = ()  # episodes_consolidated: the facts that the caller named
    erased: tuple[UUID, ...] = ()  # a tombstone: earlier events whose payloads are gone
    sealed: tuple[UUID, ...] = ()  # a tombstone: episodes from which an erased fact was drawn
    # An imported event whose own time would not rise in this stream. SQL reads it with the function `first_recorded`.
    first_recorded_at: datetime | None = None


class Event(Struct, kw_only=True):
    stream_id: UUID
    position: int
    event_id: UUID
    type: EventType
    recorded_at: datetime
    data: EventData
    bulk: bool = False
    version: int = VERSION

    @property
    def items(self) -> tuple[UUID, ...]:
        return self.data.items

    def as_first_recorded(self) -> "Event":
        """What projections take: they date a memory from when any log first held it."""
        return self if self.data.first_recorded_at is None else replace(self, recorded_at=self.data.first_recorded_at)


def new_id() -> UUID:
    """A version 7 UUID. Ids that rise with time keep index inserts on a few pages."""
    bits = (time.time_ns() // 1_000_000) << 80 | int.from_bytes(os.urandom(10))
    return UUID(int=bits & ~(0xF << 76 | 0x3 << 62) | 0x7 << 76 | 0x2 << 62)


def payload_digest(salt: bytes, body: str) -> bytes:
    return hashlib.sha256(salt + body.encode()).digest()


def chain_hash(previous: bytes, event: Event, data: str, digest: bytes | None) -> bytes:
    """An event's link in its stream's chain. `data` is the stored JSON, byte for byte.

    episodes/quick.sql computes the same in Postgres.
    """
    fields = (
        previous.hex(),
        event.stream_id,
        event.position,
        event.event_id,
        event.type.value,
        event.version,
        int(event.bulk),
        event.recorded_at.astimezone(UTC).isoformat(timespec="microseconds"),
        (digest or b"").hex(),
        data,
    )
    return hashlib.sha256("\n".join(map(str, fields)).encode()).digest()
