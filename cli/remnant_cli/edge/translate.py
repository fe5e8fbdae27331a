"""Qdrant's REST requests as Edge's objects.

Like a server in strict mode, this refuses to filter or score by a payload field that has no index.
"""

from collections.abc import Container
from typing import Any

import msgspec
import qdrant_edge as edge

from remnant_cli.edge import wire

_SCHEMAS = {
    "keyword": edge.PayloadSchemaType.Keyword,
    "uuid": edge.PayloadSchemaType.Uuid,
    "datetime": edge.PayloadSchemaType.Datetime,
}


def config(request: wire.CreateCollection) -> edge.EdgeConfig:
    return edge.EdgeConfig(
        vectors={
            name: edge.EdgeVectorParams(dense.size, edge.Distance.Cosine) for name, dense in request.vectors.items()
        },
        sparse_vectors={
            name: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf) for name in request.sparse_vectors
        },
        on_disk_payload=False,
        max_search_threads=1,
        # Remnant's own log is what a crash is repaired from. A second one would only keep erased vectors longer.
        wal_enabled=False,
    )


def index(request: wire.CreateIndex) -> edge.UpdateOperation:
    schema = request.field_schema
    if isinstance(schema, wire.KeywordIndex):
        return edge.UpdateOperation.create_field_index(request.field_name, edge.KeywordIndexParams(schema.is_tenant))
    return edge.UpdateOperation.create_field_index(request.field_name, _SCHEMAS[schema])


def upsert(request: wire.Upsert) -> edge.UpdateOperation:
    points = [
        edge.Point(point.id, {name: _vector(vector) for name, vector in point.vector.items()}, point.payload)
        for point in request.points
    ]
    mode = edge.UpdateMode.InsertOnly if request.update_mode == "insert_only" else None
    return edge.UpdateOperation.upsert_points(points, update_mode=mode)


def delete(request: wire.Delete, indexed: Container[str]) -> edge.UpdateOperation:
    if request.points is not None and request.filter is None:
        return edge.UpdateOperation.delete_points(list(request.points))
    if request.filter is not None and request.points is None:
        return edge.UpdateOperation.delete_points_by_filter(_filter(request.filter, indexed))
    raise wire.Refused(400, "Give either points or a filter.")


def scroll(request: wire.Scroll, indexed: Container[str]) -> edge.ScrollRequest:
    return edge.ScrollRequest(request.offset, request.limit, _filter(request.filter, indexed), request.with_payload)


def query(request: wire.Query, indexed: Container[str]) -> edge.QueryRequest:
    return edge.QueryRequest(
        prefetches=[edge.Prefetch(**_stage(prefetch, indexed)) for prefetch in request.prefetch],
        with_payload=request.with_payload,
        **_stage(request, indexed),
    )


def _stage(stage: wire.Prefetch, indexed: Container[str]) -> dict[str, Any]:
    nearest = stage.query.nearest
    return {
        "limit": stage.limit,
        "query": (
            edge.Formula(_expression(stage.query.formula, indexed))
            if nearest is None
            else edge.Query.Nearest(_vector(nearest), stage.using)
        ),
        "filter": stage.filter and _filter(stage.filter, indexed),
        "params": stage.params and edge.SearchParams(idf=edge.IdfParams(_filter(stage.params.idf.corpus, indexed))),
    }


def _vector(vector: list[float] | wire.Sparse) -> list[float] | edge.SparseVector:
    if isinstance(vector, list):
        return vector
    if not len(set(vector.indices)) == len(vector.indices) == len(vector.values):
        raise wire.Refused(400, "A sparse vector needs distinct indices, and one value for each.")
    # A server sorts them on the way in, and the engine counts on that.
    pairs = sorted(zip(vector.indices, vector.values, strict=True))
    return edge.SparseVector([term for term, _ in pairs], [weight for _, weight in pairs])


def _filter(conditions: wire.Filter, indexed: Container[str]) -> edge.Filter:
    return edge.Filter(
        must=[_condition(condition, indexed) for condition in conditions.must or ()] or None,
        must_not=[_condition(condition, indexed) for condition in conditions.must_not or ()] or None,
    )


def _condition(condition: wire.Condition, indexed: Container[str]) -> edge.FieldCondition:
    key = _field(condition.key, indexed)
    match condition:
        case wire.Condition(match=wire.MatchAny(any=values), range=None):
            return edge.FieldCondition(key, match=edge.MatchAny(values))
        case wire.Condition(match=None, range=wire.TimeRange(gte=first, lte=last)):
            return edge.FieldCondition(key, range=edge.RangeDateTime(gte=first, lte=last))
    raise wire.Refused(400, "A condition needs either a match or a range.")


def _field(key: str, indexed: Container[str]) -> str:
    if key not in indexed:
        raise wire.Refused(400, f'Index required but not found for "{key}".')
    return key


def _expression(term: Any, indexed: Container[str]) -> edge.Expression:
    match term:
        case int() | float():
            return edge.Expression.Constant(term)
        case "$score":
            return edge.Expression.Variable(term)
        case {"sum": list(terms), **rest} if not rest:
            return edge.Expression.Sum([_expression(each, indexed) for each in terms])
        case {"mult": list(terms), **rest} if not rest:
            return edge.Expression.Mult([_expression(each, indexed) for each in terms])
        case {"datetime": str(moment), **rest} if not rest:
            return edge.Expression.Datetime(moment)
        case {"datetime_key": str(key), **rest} if not rest:
            return edge.Expression.DatetimeKey(_field(key, indexed))
        case {"exp_decay": params, **rest} if not rest:
            decay = msgspec.convert(params, wire.Decay)
            x, target = _expression(decay.x, indexed), _expression(decay.target, indexed)
            return edge.Expression.Decay(edge.DecayKind.Exp, x, target, decay.midpoint, decay.scale)
        case {"key": _}:
            return edge.Expression.Condition(_condition(msgspec.convert(term, wire.Condition), indexed))
        case {"must": _} | {"must_not": _}:
            return edge.Expression.Condition(_filter(msgspec.convert(term, wire.Filter), indexed))
    raise wire.Refused(400, "This formula is not one that Edge is given.")
