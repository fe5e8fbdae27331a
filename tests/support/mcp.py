"""The official MCP client, on either transport."""

import json
import os
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.service import REMNANT


class Session:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def read(self, uri):
        (content,) = (await self.client.read_resource(uri)).contents
        return json.loads(content.text)


@asynccontextmanager
async def at_address(url, headers, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield Session(client)


def over_http(api, mode="auto", **query):
    return at_address(f"{api.url}/mcp?{urlencode(query)}", {"Authorization": f"Bearer {api.key}"}, mode)


@asynccontextmanager
async def started(command, env=None, mode="auto"):
    program = StdioServerParameters(command=command[0], args=list(map(str, command[1:])), env=os.environ | (env or {}))
    async with Client(program, mode=mode) as client:
        yield Session(client)


def over_stdio(api, *options, mode="auto"):
    return started([*REMNANT, "mcp", "--data-dir", api.service.data_dir, *options], {"REMNANT_API_KEY": api.key}, mode)


def rpc(method, **params):
    """A message as a client without the library sends it."""
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
