"""The export format: JSON Lines. Every released version is read for ever, and any change to it raises VERSION.

An export is a header, the ids of what was erased, each stream's events in order, and an end. It holds no surrogate of
its tenant's, so it means the same in any other.
"""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

import msgspec
from msgspec import Meta, Struct

from remnant_core.agents.describe import Described
from remnant_core.episodes.payloads import Parsed, Written
from remnant_core.facts.statements import EVENT_TYPES, Assertion
from remnant_core.fields import Request
from remnant_core.log.events import EventType

VERSION = 1
HEADER, ERASED, END = "remnant_export", "erased_ids", "end"
SEALED = "episodes_sealed"  # all that is left of a tombstone


class Header(Request, frozen=True):
    type: Literal["remnant_export"]
    version: int


class ErasedIds(Request, frozen=True):
    type: Literal["erased_ids"]
    ids: list[UUID]


class End(Request, frozen=True):
    """Without it, a file has been cut short."""

    type: Literal["end"]


class Marked(Request, frozen=True):
    """The payload of a line that says where episodes stand with consolidation."""

    episodes: tuple[UUID, ...]
    facts: tuple[UUID, ...] = ()


class Wording(Request, frozen=True):
    """An assertion's words, from which any tenant can work out its own id for their slot and value."""

    fact: str
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None

    @classmethod
    def of(cls, assertion: Assertion) -> "Wording":
        return cls(assertion.fact, assertion.subject, assertion.predicate, assertion.object)


class EventLine(Request, kw_only=True, frozen=True):
    type: str
    id: UUID
    recorded_at: datetime
    payload: dict[str, Any]
    # A statement other than an assertion has one of these: it is about that whole slot, or that value of it.
    slot: Wording | None = None
    value: Wording | None = None
    retrieval_count: Annotated[int, Meta(ge=0, le=2**53)] = 0


MARKS: dict[str, EventType] = {
    EventType.EPISODES_CONSOLIDATED: EventType.EPISODES_CONSOLIDATED,
    EventType.EPISODES_REOPENED: EventType.EPISODES_REOPENED,
    SEALED: EventType.ERASED,
}
PAYLOADS: dict[str, type[Struct]] = {
    EventType.AGENT_DESCRIBED: Described,
    EventType.EPISODE_WRITTEN: Written,
    EventType.EPISODE_PARSED: Parsed,
    **dict.fromkeys(MARKS, Marked),
    **{event_type: body for body, event_type in EVENT_TYPES.items()},
}


def encode(line: Struct) -> bytes:
    return msgspec.json.encode(line) + b"\n"


FIRST_LINE = encode(Header("remnant_export", VERSION))
LAST_LINE = encode(End("end"))


def portable(payload: Struct) -> dict[str, Any]:
    """A payload as the log has it, less its tenant's surrogates."""
    fields: dict[str, Any] = msgspec.to_builtins(payload)
    if "filed" in fields:
        del fields["kind"], fields["filed"]["slot_id"]
        fields.pop("value_id", None)
    return fields
