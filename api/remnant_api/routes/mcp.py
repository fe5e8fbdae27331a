"""MCP over streamable HTTP."""

import asyncio
from functools import cache
from typing import TYPE_CHECKING

from litestar import route
from litestar.exceptions import MethodNotAllowedException
from litestar.types import ASGIApp, Receive, Scope, Send

from remnant_api.mcp.connection import Connection
from remnant_api.request import ApiRequest
from remnant_core.auth.caller import KeyRole

if TYPE_CHECKING:
    from remnant_api.mcp.http import Exchange


@cache
def _load() -> "type[Exchange]":
    """The MCP library takes a second and 20 MB, which a service without MCP clients should not pay."""
    from remnant_api.mcp.http import Exchange

    return Exchange


# Each tool checks the role that it needs. Clients try GET and DELETE too, and should learn first if their key is bad.
@route("/mcp", http_method=["POST", "GET", "DELETE"], role=KeyRole.READ, include_in_schema=False)
async def endpoint(request: ApiRequest) -> ASGIApp:
    if request.method != "POST":
        raise MethodNotAllowedException(headers={"Allow": "POST"})
    connection = request.query(Connection)
    request.caller.check_binding(connection.agent_id, connection.user_id)
    body = await request.body()
    kind = _load() if _load.cache_info().currsize else await asyncio.to_thread(_load)
    exchange = kind(request.services, request.caller, connection)

    async def answer(scope: Scope, _receive: Receive, send: Send) -> None:
        await exchange.answer(body, scope, send)

    return answer
