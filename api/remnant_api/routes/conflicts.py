"""Contradictions that time does not settle."""

from uuid import UUID

from litestar import get, post
from litestar.params import FromPath, JSONBody

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.facts.conflicts import ConflictPage, ConflictView, list_conflicts, resolve_conflict
from remnant_core.facts.requests import ConflictQuery, Verdict


@get("/conflicts", operation_class=with_query(ConflictQuery))
async def listing(request: ApiRequest) -> ConflictPage:
    """List open conflicts, or resolved ones."""
    return await list_conflicts(request.database, request.caller, request.query(ConflictQuery))


@post("/conflicts/{conflict_id:uuid}/resolve", status_code=200)
async def resolve(request: ApiRequest, conflict_id: FromPath[UUID], data: JSONBody[Verdict]) -> ConflictView:
    """Name the fact that stands. The other one ends."""
    return await resolve_conflict(request.database, request.caller, conflict_id, data.winner_id)


routes = [listing, resolve]
