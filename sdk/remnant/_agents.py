"""`client.agents`. An agent exists from its first write; creating one gives it a name and a description."""

from typing import Unpack

from remnant._calls import Call, given, segment
from remnant._operations import Operations, Transport, operation
from remnant.types import Agent, AgentPage, Paging


class Agents(Operations[Transport]):
    @operation
    def create(self, name: str, *, description: str | None = None, agent_id: str | None = None) -> Call[Agent]:
        """With no `agent_id`, the service chooses one."""
        return Call("POST", "/agents", Agent, given({"name": name, "description": description, "agent_id": agent_id}))

    @operation
    def get(self, agent_id: str) -> Call[Agent]:
        return Call("GET", f"/agents/{segment(agent_id)}", Agent)

    @operation
    def list(self, **page: Unpack[Paging]) -> Call[AgentPage]:
        return Call("GET", "/agents", AgentPage, params=page)
