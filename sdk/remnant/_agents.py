"""`client.agents`. An agent exists from its first write; creating one gives it a name and a description."""

from collections.abc import Mapping
from typing import Any, Unpack

from remnant._calls import Call, given, segment
from remnant._operations import Operations, Transport, operation
from remnant.types import Agent, AgentPage, Paging


class Agents(Operations[Transport]):
    @operation
    def create(
        self,
        name: str,
        *,
        description: str | None = None,
        agent_id: str | None = None,
        decay: Mapping[str, Any] | None = None,
    ) -> Call[Agent]:
        """With no `agent_id`, the service chooses one. With that of an existing agent, this describes it anew."""
        body = given({"name": name, "description": description, "agent_id": agent_id, "decay": decay})
        return Call("POST", "/agents", Agent, body, idempotent=agent_id is not None)

    @operation
    def update(
        self,
        agent_id: str,
        *,
        name: str | None = None,
        description: str | None = None,
        decay: Mapping[str, Any] | None = None,
    ) -> Call[Agent]:
        """Change what is given, and leave the rest. The empty policy `{}` turns decay off."""
        body = given({"name": name, "description": description, "decay": decay})
        return Call("PATCH", f"/agents/{segment(agent_id)}", Agent, body, idempotent=True)

    @operation
    def get(self, agent_id: str) -> Call[Agent]:
        return Call("GET", f"/agents/{segment(agent_id)}", Agent)

    @operation
    def list(self, **page: Unpack[Paging]) -> Call[AgentPage]:
        return Call("GET", "/agents", AgentPage, params=page)
