"""Every tool, for both transports."""

from typing import Any

from remnant_api.mcp.tool import Tool
from remnant_api.mcp.tools import facts, handoffs, knowledge, memories


def offered(graph: bool) -> dict[str, Tool[Any]]:
    tools = [*memories.TOOLS, *facts.TOOLS, *handoffs.TOOLS, *(knowledge.TOOLS if graph else ())]
    return {tool.name: tool for tool in tools}
