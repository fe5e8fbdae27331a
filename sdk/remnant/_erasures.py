"""`client.erasures`: forget a user or an agent.

The two are separate methods, so that a user id that is None by mistake cannot widen into the whole agent.
"""

from remnant._calls import Call, given, segment
from remnant._operations import Operations, Transport, operation
from remnant.errors import InvalidRequestError
from remnant.types import Erasure


class Erasures(Operations[Transport]):
    @operation
    def erase_user(self, user_id: str, *, agent_id: str | None = None) -> Call[Erasure]:
        """Erase for good all that a user wrote, with every agent or with one. Needs an admin key."""
        if not user_id:
            raise InvalidRequestError("The user_id is empty, so nothing was erased.")
        return Call("POST", "/erase", Erasure, given({"user_id": user_id, "agent_id": agent_id}))

    @operation
    def erase_agent(self, agent_id: str) -> Call[Erasure]:
        """Erase for good all that was written through an agent, by every user. Needs an admin key."""
        return Call("POST", "/erase", Erasure, {"agent_id": agent_id})

    @operation
    def get(self, erasure_id: str) -> Call[Erasure]:
        """Follow a receipt until every store has let go."""
        return Call("GET", f"/erasures/{segment(erasure_id)}", Erasure)
