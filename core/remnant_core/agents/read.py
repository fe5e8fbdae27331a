"""Read agents. The counts cover only what the caller sees."""

from datetime import datetime

import msgspec

from remnant_core.auth.caller import Caller
from remnant_core.errors import NotFound
from remnant_core.fields import Page
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.retrieval.decay import DecayPolicy

SQL = load_queries(__file__)


class Agent(msgspec.Struct, kw_only=True, frozen=True):
    agent_id: str
    name: str
    description: str
    decay: DecayPolicy | None
    total_episodes: int
    total_semantic_memories: int  # current ones
    created_at: datetime
    last_active_at: datetime


class AgentPage(msgspec.Struct, frozen=True):
    agents: list[Agent]
    total: int


async def _page(connection: Connection, caller: Caller, agent_id: str | None, page: Page) -> list[Agent]:
    query = SQL["page"].format(known=SQL["known"])
    rows = await connection.fetch(query, *caller.sight, agent_id, page.limit, page.offset)
    return [
        Agent(**{**row, "decay": row["decay"] and msgspec.json.decode(row["decay"], type=DecayPolicy)}) for row in rows
    ]


async def find_agent(connection: Connection, caller: Caller, agent_id: str) -> Agent | None:
    return next(iter(await _page(connection, caller, agent_id, Page())), None)


async def get_agent(connection: Connection, caller: Caller, agent_id: str) -> Agent:
    await check_agent(connection, caller, agent_id)
    return (await _page(connection, caller, agent_id, Page()))[0]


async def check_agent(connection: Connection, caller: Caller, agent_id: str) -> None:
    if not await connection.fetchval(f"SELECT EXISTS ({SQL['known']})", *caller.sight, agent_id):
        raise NotFound("No agent has that id. An agent exists from its first write.")


async def list_agents(database: Database, caller: Caller, page: Page) -> AgentPage:
    async with database.snapshot() as connection:
        total = await connection.fetchval(
            f"SELECT count(DISTINCT agent_id) FROM ({SQL['known']}) k", *caller.sight, None
        )
        return AgentPage(await _page(connection, caller, None, page), total)
