"""remember, recall, forget and session_history."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from remnant_api.mcp.briefs import EpisodeBrief, clipped
from remnant_api.mcp.tool import Effect, Tool
from remnant_api.mcp.tools.arguments import Commands, Files, Memories, OneMemory, WhoSees, as_request
from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.episodes.details import MOST_TAGS, Path
from remnant_core.episodes.model import Outcome, Role
from remnant_core.episodes.read import list_episodes, load_episodes
from remnant_core.episodes.requests import EpisodeQuery, NewEpisode
from remnant_core.episodes.write import write_episodes
from remnant_core.erasure.targets import erase_episode, erase_fact
from remnant_core.errors import NotFound
from remnant_core.facts.read import load_facts
from remnant_core.facts.requests import Mode
from remnant_core.fields import Id, Label, Request, SessionId
from remnant_core.retrieval.block import as_line
from remnant_core.retrieval.requests import Filters, RetrieveRequest
from remnant_core.scopes import ScopeIds

if TYPE_CHECKING:
    from remnant_api.services import Services

Tags = Annotated[list[Label], Meta(max_length=MOST_TAGS)]
_PREVIEW_CHARS = 120
# Longer than the route's: a tool call is slow anyway, and is often made straight after `remember`.
_WAIT_MS = 1000


class Remember(ScopeIds, kw_only=True, frozen=True):
    content: Annotated[str, Meta(description="What was said, decided or done. It should make sense by itself.")]
    role: Annotated[Role, Meta(description="Whose words these are. In a user's words, 'I' is the user.")] = Role.USER
    kind: Annotated[Label, Meta(description="Such as note, decision or task.")] | None = None
    title: Label | None = None
    tags: Tags = []
    source: Annotated[Path, Meta(description="The file or address that it comes from.")] | None = None
    occurred_at: Annotated[datetime, Meta(description="When it happened, if not now. ISO 8601.")] | None = None
    outcome: Annotated[Outcome, Meta(description="For a finished task.")] = Outcome.UNKNOWN
    files_changed: Files = []
    commands_run: Commands = []
    memories_used: Memories = []
    scope: WhoSees = None


async def remember(services: "Services", caller: Caller, arguments: Remember) -> object:
    (receipt,), _ = await write_episodes(services.database, caller, [as_request(arguments, NewEpisode)])
    return {"id": receipt.episode_id, "scope": arguments.scope}


class Recall(ScopeIds, kw_only=True, frozen=True):
    query: Annotated[str, Meta(max_length=limits.QUERY_CHARS, description="A question, or what you are working on.")]
    top_k: Annotated[int, Meta(ge=1, le=100)] = 10
    token_budget: Annotated[int, Meta(ge=0, le=1_000_000)] = 1500
    as_of: Annotated[datetime, Meta(description="Recall what was true then. ISO 8601.")] | None = None
    mode: Annotated[Mode, Meta(description="With history, facts that no longer hold come too.")] = Mode.CURRENT
    kind: Annotated[Label, Meta(description="Only episodes of this kind.")] | None = None
    tags: Annotated[Tags, Meta(description="Only episodes with any of these.")] = []


async def recall(services: "Services", caller: Caller, arguments: Recall) -> object:
    filters = Filters(kind=arguments.kind or None, tags=arguments.tags or None)
    request = as_request(arguments, RetrieveRequest, filters=filters, wait_ms=_WAIT_MS)
    found = await services.retriever.retrieve(caller, request)
    facts = [(hit.semantic_id, hit.fact) for hit in found.semantic_memories if hit.in_prompt]
    episodes = [
        (hit.episode.episode_id, hit.episode.raw_content[slice(*hit.span)]) for hit in found.episodes if hit.in_prompt
    ]
    return {
        "memory": found.injection_prompt or "Nothing is remembered about this.",
        "facts": [{"id": key, "begins": clipped(as_line(text), _PREVIEW_CHARS)} for key, text in facts],
        "episodes": [{"id": key, "begins": clipped(as_line(text), _PREVIEW_CHARS)} for key, text in episodes],
    } | ({"degraded": found.degraded} if found.degraded else {})


async def forget(services: "Services", caller: Caller, arguments: OneMemory) -> object:
    database, key = services.database, arguments.id
    async with database.connection() as connection:
        fact = (await load_facts(connection, [key], caller)).get(key)
        episodes = await load_episodes(connection, fact.source_episode_ids if fact else [key], caller)
    if fact is None and not episodes:
        raise NotFound(f"No fact or episode has the id {key}. It may have been forgotten already.")
    erasure = await (erase_fact if fact else erase_episode)(database, caller, key)
    erased = {"erased_episodes": erasure.episodes, "erased_facts": erasure.semantic_memories}
    return erased | ({"still_said_in_episodes": list(episodes)} if fact and episodes else {})


class History(Request, kw_only=True, frozen=True):
    session_id: Annotated[SessionId, Meta(description="Without it, every session.")] | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    offset: Annotated[int, Meta(ge=0, le=2**31, description="How many of the latest to skip.")] = 0
    agent_id: Id | None = None
    user_id: Id | None = None
    project_id: Id | None = None


async def session_history(services: "Services", caller: Caller, arguments: History) -> object:
    # In a listing, no user_id means every user.
    user_id = caller.address(as_request(arguments, ScopeIds)).user_id
    page = await list_episodes(services.database, caller, as_request(arguments, EpisodeQuery, user_id=user_id))
    return {"episodes": [EpisodeBrief.of(episode) for episode in reversed(page.episodes)], "total": page.total}


TOOLS: list[Tool[Any]] = [
    Tool(
        "remember",
        "Store something for later sessions: what the user told you, a decision and its reason, or a finished task "
        "and how it went. It can be recalled at once. Never store secrets.",
        Effect.ADDS,
        Remember,
        remember,
    ),
    Tool(
        "recall",
        "Search memory by meaning and by keyword. Call it before a task, and whenever earlier sessions may matter. "
        "`memory` holds the current facts and dated episodes, with outdated ones marked; the lists give their ids.",
        Effect.READS,
        Recall,
        recall,
    ),
    Tool(
        "forget",
        "Erase a fact or an episode for good, with whatever rests on it alone. An erased fact's episodes stay, and "
        "their ids are returned: forget those too if the words must go. For a fact that changed, use state_fact.",
        Effect.REMOVES,
        OneMemory,
        forget,
    ),
    Tool(
        "session_history",
        "The latest episodes that this agent stored for this user, in the order in which they happened.",
        Effect.READS,
        History,
        session_history,
    ),
]
