"""What callers send to the semantic routes."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from msgspec import Meta

from remnant_core import limits
from remnant_core.facts.model import Authority, Cardinality, FactType, Origin, Quote, Relation, Status
from remnant_core.fields import Id, Label, Metadata, Page, Request, Share
from remnant_core.scopes import Listing, Scope, ScopeIds

Text = Annotated[str, Meta(max_length=limits.FACT_CHARS)]
_FEW = Meta(max_length=limits.REFERENCES)
_BATCH = Meta(max_length=limits.BATCH_ITEMS)


class SlotValue(Request, frozen=True):
    """With no object, whatever the slot holds."""

    subject: Text
    predicate: Text
    object: Text | None = None


class NewFact(ScopeIds, kw_only=True, frozen=True):
    fact: Text
    scope: Scope = Scope.USER
    subject: Text | None = None
    predicate: Text | None = None
    object: Text | None = None
    cardinality: Cardinality = Cardinality.MANY
    fact_type: FactType = FactType.FACTUAL
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    expires_at: datetime | None = None
    source_episode_ids: Annotated[list[UUID], _FEW] = []
    quotes: Annotated[list[Quote], _FEW] = []
    supersedes: Annotated[list[UUID], _FEW] = []
    replaces: Annotated[list[SlotValue], _FEW] = []
    relations: Annotated[list[Relation], _FEW] = []
    confidence: Share = 1.0
    importance: Share = 0.5
    domain: Label = "general"
    metadata: Metadata = {}
    authority: Authority | None = None
    origin: Origin | None = None
    idempotency_key: Id | None = None


class Retract(ScopeIds, kw_only=True, frozen=True):
    """Ends one fact by its id, or a slot's value in the scope that the ids name."""

    semantic_id: UUID | None = None
    slot: SlotValue | None = None
    scope: Scope = Scope.USER
    at: datetime | None = None
    source_episode_ids: Annotated[list[UUID], _FEW] = []
    quotes: Annotated[list[Quote], _FEW] = []
    authority: Authority | None = None
    origin: Origin | None = None


class FactBatch(Request, kw_only=True, frozen=True):
    memories: Annotated[list[NewFact], _BATCH] = []
    retract: Annotated[list[UUID | Retract], _BATCH] = []
    consolidated_episode_ids: Annotated[list[UUID], _BATCH] = []


class FactChange(Request, kw_only=True, frozen=True):
    """Archive or restore, by either field."""

    status: Status | None = None
    active: bool | None = None


class Verdict(Request, frozen=True):
    """The fact that stands. Null ends every fact of the conflict."""

    winner_id: UUID | None


class Mode(StrEnum):
    CURRENT = "current"
    HISTORY = "history"


class FactQuery(Listing, kw_only=True, frozen=True):
    fact_type: FactType | None = None
    active: bool | None = None
    as_of: datetime | None = None
    known_at: datetime | None = None
    mode: Mode = Mode.CURRENT


class ConflictStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"


class ConflictQuery(Page, kw_only=True, frozen=True):
    agent_id: Id | None = None
    user_id: Id | None = None
    status: ConflictStatus = ConflictStatus.OPEN
