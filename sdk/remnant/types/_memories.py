"""Episodes and facts as the service returns them, under their names on the wire."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class Answer(Struct, kw_only=True, frozen=True):
    """Unknown fields are passed over, and statuses and kinds are plain strings, so a later server may add to both."""


class _Scoped(Answer, kw_only=True, frozen=True):
    scope: str
    agent_id: str
    user_id: str
    session_id: str | None = None
    project_id: str | None = None
    task_id: str | None = None
    document_id: str | None = None


class EpisodeReceipt(Answer, kw_only=True, frozen=True):
    episode_id: str
    agent_id: str
    created_at: datetime
    status: str
    position: int


class StageState(Answer, kw_only=True, frozen=True):
    state: str
    error: str | None = None


class Episode(_Scoped, kw_only=True, frozen=True):
    episode_id: str
    role: str
    speaker: str | None = None
    raw_content: str
    kind: str | None = None
    title: str | None = None
    tags: list[str] = []
    source: str | None = None
    files_changed: list[str] = []
    commands_run: list[str] = []
    memories_used: list[str] = []
    metadata: dict[str, Any]
    outcome: str
    occurred_at: datetime
    created_at: datetime
    intent: str
    parsed_entities: list[str]
    domain: str
    emotion_signal: str
    importance_score: float
    retrieval_count: int
    consolidated: bool
    consolidated_into: list[str]
    processing: dict[str, StageState]


class EpisodePage(Answer, kw_only=True, frozen=True):
    episodes: list[Episode]
    total: int


class EpisodeBatch(Answer, kw_only=True, frozen=True):
    episodes: list[EpisodeReceipt]


class Relation(Answer, kw_only=True, frozen=True):
    type: str
    semantic_id: str


class Fact(_Scoped, kw_only=True, frozen=True):
    semantic_id: str
    fact: str
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    cardinality: str
    fact_type: str
    valid_from: datetime
    valid_until: datetime | None = None
    expires_at: datetime | None = None
    source_episode_ids: list[str]
    supersedes: list[str]
    superseded_by: str | None = None
    relations: list[Relation]
    confidence: float
    importance: float
    domain: str
    metadata: dict[str, Any]
    authority: str
    status: str
    active: bool
    version: int
    evidence_count: int
    created_at: datetime


class FactPage(Answer, kw_only=True, frozen=True):
    memories: list[Fact]
    total: int


class FactBatch(Answer, kw_only=True, frozen=True):
    memories: list[Fact]
    retracted: list[Fact]


class Conflict(Answer, kw_only=True, frozen=True):
    conflict_id: str
    reason: str
    semantic_ids: list[str]
    status: str
    winner_id: str | None = None
    created_at: datetime
    memories: list[Fact] = []  # left out within an Explanation


class ConflictPage(Answer, kw_only=True, frozen=True):
    conflicts: list[Conflict]
    total: int


class Source(Episode, kw_only=True, frozen=True):
    quotes: list[str]


class RelatedFact(Relation, kw_only=True, frozen=True):
    direction: str
    memory: Fact


class Explanation(Answer, kw_only=True, frozen=True):
    memory: Fact
    sources: list[Source]
    statements: list[dict[str, Any]]
    history: list[Fact]
    relations: list[RelatedFact]
    conflicts: list[Conflict]


class EpisodeHit(Answer, kw_only=True, frozen=True):
    episode: Episode
    score: float
    retrieval_source: str
    span: tuple[int, int]  # the part of `raw_content` that matched best
    in_prompt: bool
    outdated: bool = False  # a fact that it gave has since ended
    explain: dict[str, Any] | None = None


class FactHit(Fact, kw_only=True, frozen=True):
    score: float
    in_prompt: bool
    explain: dict[str, Any] | None = None


class Retrieval(Answer, kw_only=True, frozen=True):
    injection_prompt: str
    episodes: list[EpisodeHit]
    semantic_memories: list[FactHit]
    tokens: int
    latency_ms: int
    pending: int
    degraded: list[str]
    explain: dict[str, Any] | None = None
