"""What a retrieval asks for, and what it answers."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, TypeVar
from uuid import UUID

from msgspec import Meta, Struct, field

from remnant_core import limits
from remnant_core.episodes.details import Command, Path
from remnant_core.episodes.model import Episode, Outcome, Role
from remnant_core.facts.model import Fact, FactType
from remnant_core.facts.requests import Mode
from remnant_core.fields import Label, Metadata, Request, SessionId, Share
from remnant_core.retrieval.decay import DecayPolicy
from remnant_core.scopes import Scope, ScopeIds

Value = TypeVar("Value")


class Strategy(StrEnum):
    LINEAR = "linear"
    RRF = "rrf"
    CROSS_ENCODER = "cross_encoder"


class Filters(Request, kw_only=True, frozen=True):
    """All must hold; a list means any of its values. One that a kind of memory has no field for leaves that kind be."""

    scope: Scope | list[Scope] | None = None
    session_id: SessionId | list[SessionId] | None = None
    domain: Label | list[Label] | None = None
    metadata: Metadata | None = None  # contained in the memory's own
    min_importance: Share | None = None
    role: Role | list[Role] | None = None
    speaker: Label | list[Label] | None = None
    outcome: Outcome | list[Outcome] | None = None
    kind: Label | list[Label] | None = None
    title: Label | list[Label] | None = None
    tags: Label | list[Label] | None = None
    source: Path | list[Path] | None = None
    files_changed: Path | list[Path] | None = None
    commands_run: Command | list[Command] | None = None
    memories_used: UUID | list[UUID] | None = None
    fact_type: FactType | list[FactType] | None = None


def listed(choice: Value | list[Value] | None) -> list[Value] | None:
    return choice if choice is None or isinstance(choice, list) else [choice]


class RetrieveRequest(ScopeIds, kw_only=True, frozen=True):
    query: Annotated[str, Meta(max_length=limits.QUERY_CHARS)]
    all_users: bool = False
    top_k: Annotated[int, Meta(ge=1, le=100)] = 10
    include_semantic: bool = True
    token_budget: Annotated[int, Meta(ge=0, le=1_000_000)] = 1500
    as_of: datetime | None = None
    known_at: datetime | None = None
    mode: Mode = Mode.CURRENT
    now: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    filters: Filters = field(default_factory=Filters)
    decay: DecayPolicy | None = None
    strategy: Strategy = Strategy.LINEAR
    explain: bool = False
    wait_ms: Annotated[int, Meta(ge=0, le=60_000)] = 250


class Source(StrEnum):
    QDRANT = "qdrant"
    GRAPH = "graph"
    LOG = "log"


class Reasons(Struct, kw_only=True, frozen=True):
    """Why a hit ranked as it did. Its score is `relevance * prior * decay`."""

    features: dict[str, float]
    contributions: dict[str, float]  # each feature times its weight
    relevance: float
    prior: float
    decay: float


class EpisodeHit(Struct, kw_only=True, frozen=True, omit_defaults=True):
    episode: Episode
    score: float
    retrieval_source: Source
    span: tuple[int, int]  # the part of `raw_content` that matched best
    in_prompt: bool
    outdated: bool = False  # a fact that it gave has since ended
    explain: Reasons | None = None


class FactHit(Fact, kw_only=True, frozen=True):
    score: float
    in_prompt: bool
    explain: Reasons | None = None


class Trace(Struct, kw_only=True, frozen=True):
    strategy: Strategy
    stages_ms: dict[str, float]
    candidates: dict[str, int]
    dates: list[str]  # the times that the query names


class Retrieval(Struct, kw_only=True, frozen=True, omit_defaults=True):
    episodes: list[EpisodeHit]
    semantic_memories: list[FactHit]
    injection_prompt: str
    tokens: int
    latency_ms: int
    pending: int
    degraded: list[str]
    explain: Trace | None = None
