"""Describe and list agents."""

from litestar import Response, get, patch, post
from litestar.params import JSONBody

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.agents.describe import AgentChange, NewAgent, describe_agent
from remnant_core.agents.read import Agent, AgentPage, check_agent, get_agent, list_agents
from remnant_core.fields import Page


@post("/agents")
async def describe(request: ApiRequest, data: JSONBody[NewAgent]) -> Response[Agent]:
    """Make an agent, or describe one that exists (200)."""
    agent, new = await describe_agent(request.database, request.caller, data.agent_id, data)
    return Response(agent, status_code=201 if new else 200)


@get("/agents", operation_class=with_query(Page))
async def listing(request: ApiRequest) -> AgentPage:
    """List agents, oldest first."""
    return await list_agents(request.database, request.caller, request.query(Page))


@get("/agents/{agent_id:path}")
async def read(request: ApiRequest) -> Agent:
    """Read an agent."""
    async with request.database.connection() as connection:
        return await get_agent(connection, request.caller, request.path_agent_id)


@patch("/agents/{agent_id:path}")
async def change(request: ApiRequest, data: JSONBody[AgentChange]) -> Agent:
    """Change an agent's name, description or decay policy."""
    async with request.database.connection() as connection:
        await check_agent(connection, request.caller, request.path_agent_id)
    return (await describe_agent(request.database, request.caller, request.path_agent_id, data))[0]


routes = [describe, listing, read, change]
