"""Serve MCP on standard input and output, by passing each call to the service's /mcp."""

import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, cast

import anyio
import httpx
import msgspec
from mcp import MCPError, stdio_server, types

from remnant_api.mcp.connection import Connection
from remnant_api.mcp.mending import mend
from remnant_api.mcp.server import create_server, failure, listing
from remnant_api.mcp.tools import offered
from remnant_cli.client import find_service
from remnant_core.errors import RemnantError, Unavailable

_TIMEOUT = httpx.Timeout(120, connect=5)
# A revision whose requests need neither a handshake nor an envelope. The client's own is the library's business.
_HEADERS = {"MCP-Protocol-Version": "2025-11-25", "Accept": "application/json, text/event-stream"}
_LOOPBACK = ("all://127.0.0.1", "all://localhost")


class Relay:
    """It looks for the service at every call, so the service may start after the client, or move to another port."""

    def __init__(self, http: httpx.AsyncClient, data_dir: Path | None, connection: Connection) -> None:
        self._http, self._data_dir, self._connection = http, data_dir, connection

    async def list_tools(self) -> types.ListToolsResult:
        try:
            return types.ListToolsResult.model_validate(await self._ask("tools/list"))
        except RemnantError:
            # Clients list once. With no tools, the model could never be told what is wrong.
            return listing(offered(self._connection.graph).values())

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            return types.CallToolResult.model_validate(await self._ask("tools/call", name=name, arguments=arguments))
        except RemnantError as error:
            return failure(str(error))

    async def read_resource(self, uri: str) -> types.ReadResourceResult:
        try:
            return types.ReadResourceResult.model_validate(await self._ask("resources/read", uri=uri))
        except RemnantError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    async def trouble(self) -> RemnantError | None:
        try:
            await self._ask("ping")
        except RemnantError as error:
            return error
        return None

    async def _ask(self, method: str, **params: Any) -> Any:
        service = find_service(self._data_dir)
        try:
            response = await self._http.post(
                f"{service.url.rstrip('/').removesuffix('/api/v1')}/mcp",
                params=msgspec.to_builtins(self._connection),
                headers=_HEADERS | {"Authorization": f"Bearer {service.api_key}"},
                json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
            )
            body = response.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            cause = type(error).__name__
            raise Unavailable(f"Remnant does not answer at {service.url} ({cause}). Is it running?") from None
        match body:
            case {"result": result}:
                return result
            case {"error": {"code": int(code), "message": str(message)}}:
                raise MCPError(code, message)
            case {"error": str(message)}:
                raise RemnantError(message)
        raise Unavailable(f"What answers at {service.url} is not Remnant (status {response.status_code}).")


async def serve(data_dir: Path | None, connection: Connection) -> bool:
    """Until standard input ends. Says whether the service was within reach, at the start or by then."""
    # A proxy of the environment's cannot reach this machine's loopback, and should not be shown the key.
    async with httpx.AsyncClient(timeout=_TIMEOUT, mounts=dict.fromkeys(_LOOPBACK)) as http:
        relay = Relay(http, data_dir, connection)
        if trouble := await relay.trouble():
            print(f"remnant mcp: {trouble} Tools will say so until that is mended.", file=sys.stderr, flush=True)
        server = create_server(relay)
        # The library only iterates over its input.
        async with stdio_server(stdin=cast("anyio.AsyncFile[str]", _lines())) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
        return trouble is None or await relay.trouble() is None


async def _lines() -> AsyncIterator[str]:
    while line := await anyio.to_thread.run_sync(sys.stdin.buffer.readline, abandon_on_cancel=True):
        yield mend(line).decode(errors="replace")
