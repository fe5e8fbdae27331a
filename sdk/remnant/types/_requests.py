"""What callers send: keyword arguments, or the items of a batch. None always means 'not given'."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Required, TypedDict

Time = datetime | date | str | float


class ScopeIds(TypedDict, total=False):
    agent_id: str | None
    user_id: str | None
    session_id: str | None
    project_id: str | None
    task_id: str | None
    document_id: str | None


class Paging(TypedDict, total=False):
    limit: int | None
    offset: int | None


class EpisodeFields(ScopeIds, total=False):
    messages: Sequence[Any] | None  # in OpenAI's shape: dicts, or that package's own objects
    scope: str | None
    extract: bool | None
    priority: str | None
    role: str | None
    speaker: str | None
    occurred_at: Time | None
    outcome: str | None
    kind: str | None
    title: str | None
    tags: Sequence[str] | None
    source: str | None
    files_changed: Sequence[str] | None
    commands_run: Sequence[str] | None
    memories_used: Sequence[str] | None  # the ids of episodes and facts
    metadata: Mapping[str, Any] | None
    idempotency_key: str | None


class NewEpisode(EpisodeFields, total=False):
    content: str | None


class EpisodeFilters(ScopeIds, Paging, total=False):
    scope: str | None
    domain: str | None
    outcome: str | None
    consolidated: bool | None
    since: Time | None
    until: Time | None
    kind: str | None
    title: str | None
    source: str | None
    tags: str | None  # this and the next three: one value that the list must hold
    files_changed: str | None
    commands_run: str | None
    memories_used: str | None
    order: str | None


class FactFields(ScopeIds, total=False):
    scope: str | None
    subject: str | None
    predicate: str | None
    object: str | None
    cardinality: str | None
    fact_type: str | None
    valid_from: Time | None
    valid_until: Time | None
    expires_at: Time | None
    source_episode_ids: Sequence[str] | None
    supersedes: Sequence[str] | None
    relations: Sequence[Mapping[str, str]] | None
    confidence: float | None
    importance: float | None
    domain: str | None
    metadata: Mapping[str, Any] | None
    authority: str | None
    idempotency_key: str | None


class NewFact(FactFields, total=False):
    fact: Required[str]


class PointInTime(TypedDict, total=False):
    as_of: Time | None
    known_at: Time | None
    mode: str | None


class FactFilters(ScopeIds, Paging, PointInTime, total=False):
    scope: str | None
    fact_type: str | None
    domain: str | None
    active: bool | None
    order: str | None


class RetrievalOptions(ScopeIds, PointInTime, total=False):
    all_users: bool | None
    top_k: int | None
    include_semantic: bool | None
    token_budget: int | None
    now: Time | None
    since: Time | None
    until: Time | None
    filters: Mapping[str, Any] | None
    decay: Mapping[str, Any] | None
    strategy: str | None
    explain: bool | None
    wait_ms: int | None


class DeadLetterFilters(TypedDict, total=False):
    agent_id: str | None
    user_id: str | None
    stage: str | None


class GraphOptions(TypedDict, total=False):
    user_id: str | None
    session_id: str | None
    project_id: str | None
    scope: str | None
    active: bool | None
    node_types: str | None  # with commas between them
    edge_types: str | None
    node: str | None
    hops: int | None
    limit: int | None
