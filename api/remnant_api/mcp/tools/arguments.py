"""Arguments that several tools share."""

from typing import Annotated, Any, TypeVar
from uuid import UUID

from msgspec import Meta

from remnant_core import limits
from remnant_core.episodes.details import Command, Path
from remnant_core.fields import Request
from remnant_core.scopes import Scope

Wider = TypeVar("Wider", bound=Request)
_FEW = Meta(max_length=limits.REFERENCES)
_SCOPES = (
    "Who will see it; usually left out. user: this agent and user. profile: this user, from any agent and project. "
    "agent: this agent, for any user. session, project, task, document: those who give the same id."
)

WhoSees = Annotated[Scope, Meta(description=_SCOPES)] | None
Files = Annotated[list[Path], _FEW]
Commands = Annotated[list[Command], _FEW]
Memories = Annotated[list[UUID], _FEW, Meta(description="Ids from recall that helped. Success reinforces them.")]


class OneMemory(Request, frozen=True):
    id: Annotated[UUID, Meta(description="The id of a fact or an episode, as recall gives it.")]


def as_request(arguments: Request, wider: type[Wider], **more: Any) -> Wider:
    """The request of a route, from the arguments that share its fields' names."""
    shared = (name for name in arguments.__struct_fields__ if name in wider.__struct_fields__)
    return wider(**{name: getattr(arguments, name) for name in shared} | more)
