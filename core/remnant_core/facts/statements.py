"""The erasable payloads of events about facts. Released fields are never changed."""

from datetime import datetime
from enum import StrEnum
from typing import Generic, TypeVar
from uuid import UUID

from msgspec import Struct

from remnant_core.facts.model import Authority, Cardinality, Conflict, FactType, Origin, Quote, Relation
from remnant_core.fields import Metadata
from remnant_core.log.events import EventType
from remnant_core.scopes import Address, Scope


class Filed(Struct, frozen=True):
    """Where a statement belongs. Only statements of one slot are ever folded together."""

    address: Address
    scope: Scope
    slot_id: UUID


class Assertion(Struct, kw_only=True, frozen=True, tag="assertion", tag_field="kind"):
    filed: Filed
    value_id: UUID
    fact: str
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    cardinality: Cardinality
    fact_type: FactType = FactType.FACTUAL
    valid_from: datetime
    valid_until: datetime | None = None
    expires_at: datetime | None = None
    sources: tuple[UUID, ...] = ()
    quotes: tuple[Quote, ...] = ()
    supersedes: tuple[UUID, ...] = ()
    follows_version: int = 0  # the highest version among the facts that it supersedes
    relations: tuple[Relation, ...] = ()
    confidence: float = 1.0
    importance: float = 0.5
    domain: str = "general"
    metadata: Metadata = {}
    idempotency_key: str | None = None
    authority: Authority = Authority.AGENT
    origin: Origin | None = None


class Retraction(Struct, kw_only=True, frozen=True, tag="retraction", tag_field="kind"):
    """Ends the fact that the `targets` asserted; without those, a value; without that, all that the slot holds."""

    filed: Filed
    at: datetime
    targets: tuple[UUID, ...] = ()
    value_id: UUID | None = None
    by: UUID | None = None  # the assertion that takes its place
    sources: tuple[UUID, ...] = ()
    quotes: tuple[Quote, ...] = ()
    authority: Authority = Authority.AGENT
    origin: Origin | None = None


class Action(StrEnum):
    ARCHIVE = "archive"
    RESTORE = "restore"
    REINFORCE = "reinforce"


class Mark(Struct, frozen=True, omit_defaults=True, tag="mark", tag_field="kind"):
    filed: Filed
    fact_id: UUID
    action: Action
    episode_id: UUID | None = None  # the successful task that used the fact. The mark is erased with it
    at: datetime | None = None  # when that task ended


class KeptId(Struct, frozen=True, tag="kept_id", tag_field="kind"):
    """A fact is named after its first assertion. When that goes and others remain, one of them carries the name."""

    filed: Filed
    fact_id: UUID
    carrier: UUID
    created_at: datetime


class Withdrawal(Struct, frozen=True, tag="withdrawal", tag_field="kind"):
    """Derived statements that are no longer believed, because facts are being derived afresh."""

    filed: Filed
    statements: tuple[UUID, ...]


class Resolution(Struct, frozen=True, tag="resolution", tag_field="kind"):
    """The record of a verdict. Retractions written with it carry it out."""

    filed: Filed
    conflict: Conflict


Body = Assertion | Retraction | Mark | KeptId | Withdrawal | Resolution
B_co = TypeVar("B_co", bound=Body, covariant=True)

EVENT_TYPES: dict[type, EventType] = {
    Assertion: EventType.FACT_ASSERTED,
    Retraction: EventType.FACT_RETRACTED,
    Mark: EventType.FACT_MARKED,
    KeptId: EventType.FACT_ID_KEPT,
    Withdrawal: EventType.FACTS_WITHDRAWN,
    Resolution: EventType.CONFLICT_RESOLVED,
}


class Statement(Struct, Generic[B_co], frozen=True):
    id: UUID
    position: int
    recorded_at: datetime
    body: B_co


def of_kind(statements: "list[Statement[Body]]", kind: type[B_co]) -> list[Statement[B_co]]:
    return [Statement(s.id, s.position, s.recorded_at, s.body) for s in statements if isinstance(s.body, kind)]
