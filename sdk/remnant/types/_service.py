"""What the service says of its agents, its graph, its log and its work."""

from datetime import datetime
from typing import Any

from msgspec import field

from remnant.types._memories import Answer


class Agent(Answer, kw_only=True, frozen=True):
    agent_id: str
    name: str
    description: str
    total_episodes: int
    total_semantic_memories: int
    created_at: datetime
    last_active_at: datetime
    decay: dict[str, Any] | None = None


class AgentPage(Answer, kw_only=True, frozen=True):
    agents: list[Agent]
    total: int


class Node(Answer, kw_only=True, frozen=True):
    id: str
    type: str
    label: str
    at: datetime | None = None
    status: str | None = None
    aliases: list[str] = []


class Edge(Answer, kw_only=True, frozen=True):
    source: str = field(name="from")
    target: str = field(name="to")
    type: str


class Graph(Answer, kw_only=True, frozen=True):
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


class Event(Answer, kw_only=True, frozen=True):
    event_id: str
    stream_id: str
    position: int
    type: str
    recorded_at: datetime
    data: dict[str, Any]
    hash: str
    erased: bool


class EventPage(Answer, kw_only=True, frozen=True):
    events: list[Event]
    total: int


class Erasure(Answer, kw_only=True, frozen=True):
    erasure_id: str
    status: str
    episodes: int
    semantic_memories: int
    created_at: datetime


class Status(Answer, kw_only=True, frozen=True):
    pending: int
    failed: int
    stages: dict[str, Any] = {}
    errors: list[dict[str, Any]] = []
    llm: dict[str, Any] = {}


class DeadLetter(Answer, kw_only=True, frozen=True):
    event_id: str
    event_type: str
    items: list[str]  # the episodes and facts that the event is about
    stage: str
    error: str
    attempts: int
    created_at: datetime
    retry_at: datetime | None = None


class DeadLetterPage(Answer, kw_only=True, frozen=True):
    dead_letters: list[DeadLetter]
    total: int


class Retried(Answer, kw_only=True, frozen=True):
    retried: int


class Health(Answer, kw_only=True, frozen=True):
    status: str
    postgres: str
    redis: str
    qdrant: str
    graph: str
    workers: int
