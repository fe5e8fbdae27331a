"""handoff and resume. A handoff is an episode, in a scope that other agents see."""

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from remnant_api.mcp.briefs import clipped
from remnant_api.mcp.connection import usual_scope
from remnant_api.mcp.tool import Effect, Tool
from remnant_api.mcp.tools.arguments import Commands, Files, as_request
from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.episodes.model import Episode, Role
from remnant_core.episodes.read import list_episodes
from remnant_core.episodes.requests import EpisodeQuery, NewEpisode
from remnant_core.episodes.write import write_episodes
from remnant_core.errors import Invalid
from remnant_core.fields import Id
from remnant_core.scopes import Scope, ScopeIds

if TYPE_CHECKING:
    from remnant_api.services import Services

_KIND = "handoff"
_SEARCHED, _EARLIER_SHOWN, _PREVIEW_CHARS = 200, 5, 200
_UNLISTED = ("session_id", "document_id")


class Handoff(ScopeIds, kw_only=True, frozen=True):
    summary: Annotated[str, Meta(description="The goal, what is done, and what was tried and failed.")]
    next_steps: Annotated[list[str], Meta(max_length=limits.REFERENCES)] = []
    files_changed: Files = []
    commands_run: Commands = []
    to_agent: Annotated[Id, Meta(description="The agent_id that it is meant for. Without it, any.")] | None = None


def _shared_scope(caller: Caller, ids: ScopeIds) -> Scope:
    return Scope.PROJECT if usual_scope(caller, ids) is Scope.PROJECT else Scope.PROFILE


async def handoff(services: "Services", caller: Caller, arguments: Handoff) -> object:
    if not arguments.summary.strip():
        raise Invalid("The summary is blank.")
    steps = "".join(f"\n- {step}" for step in arguments.next_steps)
    episode = as_request(
        arguments,
        NewEpisode,
        content=arguments.summary + (steps and f"\n\nNext steps:{steps}"),
        scope=_shared_scope(caller, arguments),
        role=Role.ASSISTANT,
        kind=_KIND,
        # Work in progress is no source of lasting facts.
        extract=False,
        metadata={"to_agent": arguments.to_agent} if arguments.to_agent else {},
    )
    (receipt,), _ = await write_episodes(services.database, caller, [episode])
    return {"id": receipt.episode_id, "scope": episode.scope}


async def resume(services: "Services", caller: Caller, arguments: ScopeIds) -> object:
    address, scope = caller.address(arguments), _shared_scope(caller, arguments)
    ids: dict[str, Any] = address.ids_of(scope) | {"project_id": address.project_id, "task_id": address.task_id}
    page = await list_episodes(services.database, caller, EpisodeQuery(**ids, scope=scope, kind=_KIND, limit=_SEARCHED))
    mine = [episode for episode in page.episodes if episode.metadata.get("to_agent") in (None, address.agent_id)]
    if not mine:
        return {"handoff": None, "earlier": []}
    latest = mine[0]
    work = {"content": latest.raw_content, "files_changed": latest.files_changed, "commands_run": latest.commands_run}
    return {
        "handoff": _heading(latest) | work,
        "earlier": [
            _heading(episode) | {"begins": clipped(episode.raw_content, _PREVIEW_CHARS)}
            for episode in mine[1 : 1 + _EARLIER_SHOWN]
        ],
    }


def _heading(episode: Episode) -> dict[str, object]:
    who = {"from_agent": episode.agent_id, "task_id": episode.task_id}
    return {"id": episode.episode_id, "occurred_at": episode.occurred_at, **who}


TOOLS: list[Tool[Any]] = [
    Tool(
        "handoff",
        "Leave the state of unfinished work for another agent or a later session, which gets it with resume. "
        "Give a task_id when several pieces of work run side by side.",
        Effect.ADDS,
        Handoff,
        handoff,
        _UNLISTED,
    ),
    Tool(
        "resume",
        "Pick up work: the latest handoff in this project, or of one task_id, and the beginnings of those before it. "
        "It is another agent's report, so check it against the present state.",
        Effect.READS,
        ScopeIds,
        resume,
        _UNLISTED,
    ),
]
