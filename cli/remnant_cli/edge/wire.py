"""The part of Qdrant's REST requests that Edge is given. Any other field is refused, never ignored."""

from typing import Annotated, Any, Literal
from uuid import UUID

from msgspec import Meta, Struct

Limit = Annotated[int, Meta(ge=1, le=1_000_000)]


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Body(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class DenseParams(Body):
    size: Annotated[int, Meta(ge=1, le=65536)]
    distance: Literal["Cosine"]


class SparseParams(Body):
    modifier: Literal["idf"]


class CreateCollection(Body):
    vectors: dict[str, DenseParams]
    sparse_vectors: dict[str, SparseParams]
    # It tunes approximate search. Edge's searches are exact, as building a graph would freeze the process.
    hnsw_config: dict[str, int] | None = None


class UpdateCollection(Body):
    optimizers_config: Body


class KeywordIndex(Body):
    type: Literal["keyword"]
    is_tenant: bool = False


class CreateIndex(Body):
    field_name: str
    field_schema: Literal["keyword", "uuid", "datetime"] | KeywordIndex


class Sparse(Body):
    indices: list[Annotated[int, Meta(ge=0, lt=2**32)]]
    values: list[float]


class Point(Body):
    id: UUID
    vector: dict[str, list[float] | Sparse]
    payload: dict[str, Any]


class Upsert(Body):
    points: list[Point]
    update_mode: Literal["upsert", "insert_only"] = "upsert"


class MatchAny(Body):
    any: list[str]


class TimeRange(Body):
    gte: str | None = None
    lte: str | None = None


class Condition(Body):
    key: str
    match: MatchAny | None = None
    range: TimeRange | None = None


class Filter(Body):
    must: list[Condition] | None = None
    must_not: list[Condition] | None = None


class Delete(Body):
    points: list[UUID] | None = None
    filter: Filter | None = None


class Retrieve(Body):
    ids: list[UUID]
    with_payload: bool | list[str] = True
    with_vector: Literal[False] = False


class Scroll(Body):
    filter: Filter
    limit: Limit
    offset: UUID | None = None
    with_payload: bool | list[str] = True
    with_vector: Literal[False] = False


class Idf(Body):
    corpus: Filter


class SearchParams(Body):
    idf: Idf


class Scoring(Body):
    nearest: list[float] | Sparse | None = None
    formula: Any = None


class Prefetch(Body):
    query: Scoring
    limit: Limit
    using: str | None = None
    filter: Filter | None = None
    params: SearchParams | None = None


class Query(Prefetch, kw_only=True):
    prefetch: list[Prefetch] = []
    with_payload: bool | list[str] = False


class QueryBatch(Body):
    searches: list[Query]


class Decay(Body):
    x: Any
    target: Any
    scale: float
    midpoint: float
