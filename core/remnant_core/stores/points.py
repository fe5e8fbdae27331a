"""What the vector store holds and is asked. Ids, enums, times and numbers only: never text."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from uuid import UUID, uuid5

from msgspec import Struct, field


class Kind(StrEnum):
    EPISODE = "episode"
    FACT = "fact"


class Sparse(Struct, frozen=True):
    """Distinct 32-bit term ids and their weights. The store multiplies by IDF when it searches."""

    indices: list[int]
    values: list[float]


class Point(Struct, kw_only=True, frozen=True):
    """One chunk of an episode or of a fact."""

    item_id: UUID
    chunk: int
    stream_id: UUID
    audience_id: UUID
    kind: Kind
    at: datetime  # when an episode happened, or a fact began to hold
    dense: list[float]
    sparse: Sparse
    ends_at: datetime | None = None  # when a fact stopped holding
    recorded_at: datetime | None = None  # by default `at`
    category: str = ""  # an enum's value, such as a role or a fact's type
    stamp: str = ""  # the writer's own mark, by which it can later tell a stale point


class Stored(Struct, frozen=True):
    """A point as a listing gives it."""

    item_id: UUID
    chunk: int
    stamp: str


class Within(Struct, kw_only=True, frozen=True):
    """The points that a search may choose from. `since`, `until` and `recorded_by` include their bounds."""

    audiences: Sequence[UUID]
    kind: Kind | None = None
    since: datetime | None = None
    until: datetime | None = None
    unended_at: datetime | None = None
    recorded_by: datetime | None = None
    categories: Sequence[str] | None = None
    items: Sequence[UUID] | None = None


class Decay(Struct, kw_only=True, frozen=True):
    """Scores are multiplied by `floor + (1 - floor) * 0.5 ** (|now - at| / half-life)`. With no half-life, by 1."""

    now: datetime
    half_life_seconds: float | None
    by_category: Mapping[str, float | None] = field(default_factory=dict)
    floor: float = 0.1
    pool: int = 4  # decay chooses among this many times `limit` nearest points


class Search(Struct, frozen=True):
    """Cosine similarity for a dense vector; for a sparse one, the dot product weighted by IDF within the audiences."""

    vector: list[float] | Sparse
    within: Within
    limit: int
    decay: Decay | None = None


class Hit(Struct, frozen=True, gc=False):
    item_id: UUID
    chunk: int
    score: float


def point_id(item_id: UUID, chunk: int) -> UUID:
    return uuid5(item_id, str(chunk))
