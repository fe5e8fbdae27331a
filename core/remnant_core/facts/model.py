"""A fact as it is stored and returned."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from remnant_core.fields import Metadata, Request
from remnant_core.scopes import Address, Scope


class FactType(StrEnum):
    FACTUAL = "factual"
    PREFERENCE = "preference"
    EVENT = "event"
    RELATIONSHIP = "relationship"
    OPINION = "opinion"
    GOAL = "goal"
    INSTRUCTION = "instruction"
    DECISION = "decision"
    CONSTRAINT = "constraint"
    SOLUTION = "solution"
    PROJECT_STATE = "project_state"
    CORRECTION = "correction"
    WORKFLOW = "workflow"
    PATTERN = "pattern"
    SKILL = "skill"

    @classmethod
    def _missing_(cls, value: object) -> "FactType | None":
        return {"fact": cls.FACTUAL, "rule": cls.INSTRUCTION}.get(str(value))


class Cardinality(StrEnum):
    ONE = "one"
    MANY = "many"


class Authority(StrEnum):
    DERIVED = "derived"
    AGENT = "agent"
    OPERATOR = "operator"


class Status(StrEnum):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    REVIEW = "review"
    EXPIRED = "expired"
    ARCHIVED = "archived"


class RelationType(StrEnum):
    UPDATES = "updates"
    EXTENDS = "extends"
    DERIVES = "derives"
    CONTRADICTS = "contradicts"
    SUPPORTS = "supports"
    MERGES = "merges"
    RELATES_TO = "relates_to"


class Relation(Request, frozen=True):
    type: RelationType
    semantic_id: UUID


class Quote(Request, frozen=True):
    """A span of a source's `raw_content`. Only the offsets are kept, so a quote goes when its episode does."""

    episode_id: UUID
    start: int
    end: int


class Origin(Request, frozen=True):
    """Which model or rule made a statement, under which version of the prompts or rules."""

    model: str
    policy: str


class Fact(Address, kw_only=True, frozen=True):
    semantic_id: UUID
    scope: Scope
    fact: str
    subject: str | None
    predicate: str | None
    object: str | None
    cardinality: Cardinality
    fact_type: FactType
    valid_from: datetime
    valid_until: datetime | None
    expires_at: datetime | None
    source_episode_ids: tuple[UUID, ...]
    supersedes: tuple[UUID, ...]
    superseded_by: UUID | None
    relations: tuple[Relation, ...]
    confidence: float
    importance: float
    domain: str
    metadata: Metadata
    idempotency_key: str | None
    authority: Authority
    status: Status
    active: bool
    version: int
    evidence_count: int
    created_at: datetime
    reinforced_at: datetime  # when it was last stated or reinforced: decay runs from here


class Conflict(Struct, kw_only=True, frozen=True):
    conflict_id: UUID
    reason: str  # same_time, operator or contradicts
    semantic_ids: tuple[UUID, ...]
    status: str  # open or resolved
    winner_id: UUID | None
    created_at: datetime
