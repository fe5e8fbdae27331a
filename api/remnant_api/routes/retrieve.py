"""Retrieve memories, and the prompt made of them."""

from litestar import post
from litestar.params import JSONBody
from msgspec.structs import replace

from remnant_api.request import ApiRequest
from remnant_core.auth.caller import KeyRole
from remnant_core.retrieval.requests import Retrieval, RetrieveRequest


@post("/retrieve", status_code=200, role=KeyRole.READ)
async def retrieve(request: ApiRequest, data: JSONBody[RetrieveRequest]) -> Retrieval:
    """Find the episodes and facts that bear on a query, and write the injection prompt."""
    found = await request.services.retriever.retrieve(request.caller, data)
    # Retrieval reads nothing from Redis, but without it new writes reach the index later.
    return replace(found, degraded=[*found.degraded, "redis"]) if request.services.wakeups.failing else found


routes = [retrieve]
