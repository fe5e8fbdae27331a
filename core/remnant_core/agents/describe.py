"""Name an agent, describe it, and give it a decay policy."""

from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType

from remnant_core.agents.read import Agent, find_agent, get_agent
from remnant_core.auth.caller import Caller
from remnant_core.auth.tenant import Tenant
from remnant_core.fields import Id, Label, Request
from remnant_core.log.append import Appender, appending
from remnant_core.log.events import Event, EventData, EventType, new_id
from remnant_core.postgres.database import Connection, Database, to_json
from remnant_core.retrieval.decay import DecayPolicy
from remnant_core.scopes import Address, Scope

Description = Annotated[str, Meta(max_length=10_000)]
_INSERT = """
INSERT INTO agent_descriptions
    (event_id, tenant_id, stream_id, position, created_at, agent_id, name, description, decay)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
"""


class AgentChange(Request, kw_only=True, frozen=True):
    name: Label | None = None
    description: Description | None = None
    decay: DecayPolicy | UnsetType | None = UNSET


class NewAgent(AgentChange, kw_only=True, frozen=True):
    agent_id: Id | None = None


class Described(Struct, frozen=True):
    """The payload of `agent_described`."""

    agent_id: str
    name: str
    description: str = ""
    decay: DecayPolicy | None = None


def agent_stream(tenant: Tenant, agent_id: str) -> UUID:
    return tenant.stream_id(Address(agent_id=agent_id), Scope.AGENT)


async def describe_agent(
    database: Database, caller: Caller, agent_id: str | None, change: AgentChange
) -> tuple[Agent, bool]:
    """Fields that are left out stay as they were. Also says whether the agent is new."""
    caller.check_binding(agent_id, None)
    caller.check_write(Scope.AGENT)
    agent_id = agent_id or caller.agent_id or str(new_id())
    async with appending(database, caller.tenant, [agent_stream(caller.tenant, agent_id)]) as appender:
        agent = await find_agent(appender.connection, caller, agent_id)
        old = (
            Described(agent_id, agent.name, agent.description, agent.decay) if agent else Described(agent_id, agent_id)
        )
        new = Described(
            agent_id,
            change.name or old.name,
            old.description if change.description is None else change.description,
            old.decay if change.decay is UNSET else change.decay,
        )
        if agent is None or new != old:
            await add_description(appender, new)
        return await get_agent(appender.connection, caller, agent_id), agent is None


async def add_description(appender: Appender, described: Described) -> None:
    stream_id = agent_stream(appender.tenant, described.agent_id)
    event = appender.add(stream_id, EventType.AGENT_DESCRIBED, EventData(), described)
    await appender.save()
    await project_described(appender.connection, appender.tenant, [(event, described)])


async def project_described(connection: Connection, tenant: Tenant, changes: Sequence[tuple[Event, Described]]) -> None:
    for event, agent in changes:
        place = (event.event_id, tenant.id, event.stream_id, event.position, event.recorded_at)
        decay = None if agent.decay is None else to_json(agent.decay)
        await connection.execute(_INSERT, *place, agent.agent_id, agent.name, agent.description, decay)
