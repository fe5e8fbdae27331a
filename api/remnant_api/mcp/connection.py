"""What a client's configuration says, so that its model need not repeat it in every call."""

from typing import Any

from remnant_core.auth.caller import Caller
from remnant_core.fields import Id, Request
from remnant_core.scopes import DEFAULT_ID, Scope, ScopeIds


class Connection(Request, kw_only=True, frozen=True):
    """The query of /mcp. The ids are defaults: it is a key's binding that enforces one."""

    agent_id: Id | None = None
    user_id: Id | None = None
    project_id: Id | None = None
    graph: bool = False

    def ids(self, caller: Caller) -> dict[str, Any]:
        agent_id = self.agent_id or caller.agent_id or DEFAULT_ID
        return {"agent_id": agent_id, "user_id": self.user_id, "project_id": self.project_id}


def usual_scope(caller: Caller, ids: ScopeIds) -> Scope:
    """Agents at work on a project share its memory. Once a user is named, nothing is shared unless it is asked for."""
    return Scope.PROJECT if ids.project_id and not (ids.user_id or caller.user_id) else Scope.USER
