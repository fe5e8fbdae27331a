"""Points and searches in Qdrant's terms. Every payload field that is named here is in `INDEXES`."""

from datetime import UTC, datetime
from uuid import UUID

from msgspec.structs import replace
from qdrant_client import models

from remnant_core.stores.points import Decay, Kind, Point, Search, Sparse, Within, point_id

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
    return models.PointStruct(
        id=str(point_id(point.item_id, point.chunk)),
        vector={DENSE: point.dense, SPARSE: _sparse(point.sparse)},
        payload=payload,
    )


def by_shelf(search: Search) -> list[Search]:
    """No link of a server's graph leads from one shelf to another, so one walk of it would miss all but the first."""
    shelves = _shelves(search.within)
    if isinstance(search.vector, Sparse) or len(shelves) > _MOST_SHELVES:
        return [search]
    return [replace(search, within=replace(search.within, audiences=[one], kind=kind)) for one, kind in shelves]


def to_query(search: Search, *, has_graph: bool = False) -> models.QueryRequest:
    corpus = _corpus(search.within)
    chosen = _narrow(corpus, search.within)
    params: models.SearchParams | None
    if isinstance(search.vector, Sparse):
        nearest, using = models.NearestQuery(nearest=_sparse(search.vector)), SPARSE
        # IDF is collection-wide unless told otherwise, and then one tenant's text would move another's scores.
        params = models.SearchParams(idf=models.IdfCorpusParams(corpus=models.Filter(must=[corpus])))
    else:
        nearest, using = models.NearestQuery(nearest=search.vector), DENSE
        params = models.SearchParams(exact=True) if has_graph and len(_shelves(search.within)) > 1 else None
    fields = ["item", "chunk"]
    if search.decay is None:
        return models.QueryRequest(
            query=nearest, using=using, filter=chosen, params=params, limit=search.limit, with_payload=fields
        )
    pool = models.Prefetch(
        query=nearest, using=using, filter=chosen, params=params, limit=search.limit * search.decay.pool
    )
    return models.QueryRequest(prefetch=[pool], query=_decayed(search.decay), limit=search.limit, with_payload=fields)


def one_of(field: str, values: list[str]) -> models.FieldCondition:
    return models.FieldCondition(key=field, match=models.MatchAny(any=values))


def _shelf(audience_id: UUID, kind: Kind) -> str:
    return f"{kind}:{audience_id.hex}"


def _shelves(within: Within) -> list[tuple[UUID, Kind]]:
    kinds = list(Kind) if within.kind is None else [within.kind]
    return [(audience_id, kind) for audience_id in dict.fromkeys(within.audiences) for kind in kinds]


def _corpus(within: Within) -> models.FieldCondition:
    return one_of("shelf", [_shelf(*shelf) for shelf in _shelves(within)])


def _narrow(corpus: models.FieldCondition, within: Within) -> models.Filter:
    must: list[models.Condition] = [corpus]
    if within.items is not None:
        must.append(one_of("item", [str(item_id) for item_id in within.items]))
    if within.since or within.until:
        must.append(_between("at", within.since, within.until))
    if within.recorded_by:
        must.append(_between("recorded_at", None, within.recorded_by))
    if within.categories is not None:
        must.append(one_of("category", list(within.categories)))
    ended: list[models.Condition] = [_between("ends_at", None, within.unended_at)] if within.unended_at else []
    return models.Filter(must=must, must_not=ended or None)


def _between(field: str, first: datetime | None, last: datetime | None) -> models.FieldCondition:
    bounds = models.DatetimeRange(gte=first and first.astimezone(UTC), lte=last and last.astimezone(UTC))
    return models.FieldCondition(key=field, range=bounds)


def _decayed(decay: Decay) -> models.FormulaQuery:
    remaining = _remaining(decay, decay.half_life_seconds)
    if decay.by_category:
        # A condition counts as 1 or 0, so just one term of this sum applies to any point.
        others = models.Filter(must_not=[one_of("category", list(decay.by_category))])
        terms: list[models.Expression] = [
            models.MultExpression(mult=[one_of("category", [category]), _remaining(decay, half_life)])
            for category, half_life in decay.by_category.items()
        ]
        remaining = models.SumExpression(sum=[*terms, models.MultExpression(mult=[others, remaining])])
    factor = models.SumExpression(sum=[decay.floor, models.MultExpression(mult=[1 - decay.floor, remaining])])
    return models.FormulaQuery(formula=models.MultExpression(mult=["$score", factor]))


def _remaining(decay: Decay, half_life: float | None) -> models.Expression:
    if half_life is None:
        return 1.0
    curve = models.DecayParamsExpression(
        x=models.DatetimeKeyExpression(datetime_key="at"),
        target=models.DatetimeExpression(datetime=_text(decay.now)),
        scale=half_life,
        midpoint=0.5,
    )
    return models.ExpDecayExpression(exp_decay=curve)


def _sparse(vector: Sparse) -> models.SparseVector:
    return models.SparseVector(indices=vector.indices, values=vector.values)


def _text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat()
