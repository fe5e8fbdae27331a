"""Points and searches in Qdrant's terms. Every payload field that is named here is in `INDEXES`.

Searches are plain JSON values, since building the client's models took as long as answering them.
"""

from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from msgspec.structs import replace
from qdrant_client import models

from remnant_core.stores.points import Decay, Kind, Point, Search, Sparse, Within, point_id

Json = dict[str, Any]

DENSE = "dense"
SPARSE = "terms"

INDEXES: dict[str, models.PayloadFieldSchema] = {
    # An audience and a kind in one value: at 10,000 points, checking a second field took as long as scoring them.
    "shelf": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True),
    "stream": models.PayloadSchemaType.KEYWORD,
    "item": models.PayloadSchemaType.UUID,
    "category": models.PayloadSchemaType.KEYWORD,
    "at": models.PayloadSchemaType.DATETIME,
    "ends_at": models.PayloadSchemaType.DATETIME,
    "recorded_at": models.PayloadSchemaType.DATETIME,
}
# Unless told not to, a server builds a graph of neighbours for every indexed field. Searches follow only the shelf's.
_UNLINKED: dict[str, models.PayloadFieldSchema] = {
    "keyword": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, enable_hnsw=False),
    "uuid": models.UuidIndexParams(type=models.UuidIndexType.UUID, enable_hnsw=False),
    "datetime": models.DatetimeIndexParams(type=models.DatetimeIndexType.DATETIME, enable_hnsw=False),
}
SERVER_INDEXES = {
    field: _UNLINKED[schema.value] if isinstance(schema, models.PayloadSchemaType) else schema
    for field, schema in INDEXES.items()
}
_MOST_SHELVES = 16


def to_point(point: Point) -> models.PointStruct:
    payload = {
        "item": str(point.item_id),
        "chunk": point.chunk,
        "stream": str(point.stream_id),
        "shelf": _shelf(point.audience_id, point.kind),
        "category": point.category,
        "at": _text(point.at),
        "recorded_at": _text(point.recorded_at or point.at),
        "stamp": point.stamp,
    }
    if point.ends_at is not None:
        payload["ends_at"] = _text(point.ends_at)
    sparse = models.SparseVector(indices=point.sparse.indices, values=point.sparse.values)
    return models.PointStruct(
        id=str(point_id(point.item_id, point.chunk)),
        vector={DENSE: point.dense, SPARSE: sparse},
        payload=payload,
    )


def by_shelf(search: Search) -> list[Search]:
    """No link of a server's graph leads from one shelf to another, so one walk of it would miss all but the first."""
    shelves = _shelves(search.within)
    if isinstance(search.vector, Sparse) or len(shelves) > _MOST_SHELVES:
        return [search]
    return [replace(search, within=replace(search.within, audiences=[one], kind=kind)) for one, kind in shelves]


def to_query(search: Search, *, has_graph: bool = False) -> Json:
    corpus = _corpus(search.within)
    nearest: Json = {"filter": _narrow(corpus, search.within)}
    if isinstance(search.vector, Sparse):
        nearest |= {"query": {"nearest": {"indices": search.vector.indices, "values": search.vector.values}}}
        # IDF is collection-wide unless told otherwise, and then one tenant's text would move another's scores.
        nearest |= {"using": SPARSE, "params": {"idf": {"corpus": {"must": [corpus]}}}}
    else:
        nearest |= {"query": {"nearest": search.vector}, "using": DENSE}
        if has_graph and len(_shelves(search.within)) > 1:
            nearest["params"] = {"exact": True}
    wanted = {"limit": search.limit, "with_payload": ["item", "chunk"]}
    if search.decay is None:
        return nearest | wanted
    pool = nearest | {"limit": search.limit * search.decay.pool}
    return {"prefetch": [pool], "query": {"formula": _decayed(search.decay)}} | wanted


def having(field: str, values: list[str]) -> models.Filter:
    return models.Filter.model_validate({"must": [_one_of(field, values)]})


def _one_of(field: str, values: list[str]) -> Json:
    return {"key": field, "match": {"any": values}}


def _shelf(audience_id: UUID, kind: Kind) -> str:
    return f"{kind}:{audience_id.hex}"


def _shelves(within: Within) -> list[tuple[UUID, Kind]]:
    kinds = list(Kind) if within.kind is None else [within.kind]
    return [(audience_id, kind) for audience_id in dict.fromkeys(within.audiences) for kind in kinds]


def _corpus(within: Within) -> Json:
    return _one_of("shelf", [_shelf(*shelf) for shelf in _shelves(within)])


def _narrow(corpus: Json, within: Within) -> Json:
    must = [corpus]
    if within.items is not None:
        must.append(_one_of("item", [str(item_id) for item_id in within.items]))
    if within.since or within.until:
        must.append(_between("at", within.since, within.until))
    if within.recorded_by:
        must.append(_between("recorded_at", None, within.recorded_by))
    if within.categories is not None:
        must.append(_one_of("category", list(within.categories)))
    return {"must": must} | ({"must_not": [_between("ends_at", None, within.unended_at)]} if within.unended_at else {})


def _between(field: str, first: datetime | None, last: datetime | None) -> Json:
    return {"key": field, "range": {name: _text(bound) for name, bound in (("gte", first), ("lte", last)) if bound}}


def _decayed(decay: Decay) -> Json:
    remaining = _remaining(decay, decay.half_life_seconds)
    if decay.by_category:
        # A condition counts as 1 or 0, so just one term of this sum applies to any point.
        others = {"must_not": [_one_of("category", list(decay.by_category))]}
        terms = [
            {"mult": [_one_of("category", [category]), _remaining(decay, half_life)]}
            for category, half_life in decay.by_category.items()
        ]
        remaining = {"sum": [*terms, {"mult": [others, remaining]}]}
    return {"mult": ["$score", {"sum": [decay.floor, {"mult": [1 - decay.floor, remaining]}]}]}


def _remaining(decay: Decay, half_life: float | None) -> Json | float:
    if half_life is None:
        return 1.0
    curve = {"x": {"datetime_key": "at"}, "target": {"datetime": _text(decay.now)}, "scale": half_life, "midpoint": 0.5}
    return {"exp_decay": curve}


def _text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat()
