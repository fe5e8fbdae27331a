"""Answer one request to /mcp. Nothing is kept between requests, so any replica can take the next."""

from dataclasses import dataclass
from typing import Any

import msgspec
import structlog
from mcp import MCPError, types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from remnant_api.mcp.connection import Connection
from remnant_api.mcp.mending import mend
from remnant_api.mcp.resources import read_resource
from remnant_api.mcp.server import JSON, create_server, failure, listing
from remnant_api.mcp.tools import offered
from remnant_api.services import Services
from remnant_core.auth.caller import Caller
from remnant_core.errors import RemnantError, Unavailable
from remnant_core.logs import describe
from remnant_core.scopes import ScopeIds

log = structlog.get_logger()


@dataclass(frozen=True)
class Exchange:
    services: Services
    caller: Caller
    connection: Connection

    async def answer(self, body: bytes, scope: Any, send: Any) -> None:
        message = mend(body)

        async def receive() -> dict[str, Any]:
            return {"type": "http.request", "body": message}

        # The library's checks of Host and Origin stay off. They guard servers that trust whoever reaches them,
        # and a page in a browser has no key.
        manager = StreamableHTTPSessionManager(
            create_server(self),
            json_response=True,
            stateless=True,
            max_request_body_size=max(len(body), len(message), 1),
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def list_tools(self) -> types.ListToolsResult:
        return listing(tool for tool in offered(self.connection.graph).values() if tool.is_open_to(self.caller))

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        tools = offered(self.connection.graph)
        if name not in tools:
            if name in offered(graph=True):
                return failure("The graph tools are off. Add graph=true to the address, or --graph to `remnant mcp`.")
            return failure(f"No such tool. The tools are: {', '.join(tools)}.")
        try:
            result = msgspec.to_builtins(await tools[name].call(self.services, self.caller, self.connection, arguments))
        except Exception as error:
            return failure(_message(error))
        return types.CallToolResult(content=[types.TextContent(text=_text(result))], structured_content=result)

    async def read_resource(self, uri: str) -> types.ReadResourceResult:
        ids = ScopeIds(**self.connection.ids(self.caller))
        try:
            text = _text(await read_resource(self.services.database, self.caller, ids, uri))
        except Exception as error:
            refused = isinstance(error, RemnantError) and not isinstance(error, Unavailable)
            raise MCPError(types.INVALID_PARAMS if refused else types.INTERNAL_ERROR, _message(error)) from None
        return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=JSON, text=text)])


def _text(result: object) -> str:
    return msgspec.json.encode(result).decode()


def _message(error: Exception) -> str:
    """Left to the library, an unforeseen error's own words would reach traces, and they may quote content."""
    if isinstance(error, RemnantError):
        return str(error)
    log.error("request failed", error=describe(error))
    return "Remnant failed on this request. Its log has the cause."
