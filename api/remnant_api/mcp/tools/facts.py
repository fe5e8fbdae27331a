"""state_fact, explain, list_conflicts and resolve_conflict."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any
from uuid import UUID

from msgspec import Meta

from remnant_api.mcp.briefs import EpisodeBrief, FactBrief
from remnant_api.mcp.tool import Effect, Tool
from remnant_api.mcp.tools.arguments import OneMemory, WhoSees, as_request
from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.episodes.read import load_episodes
from remnant_core.facts import conflicts
from remnant_core.facts.explain import explain as explain_fact
from remnant_core.facts.model import Cardinality, FactType
from remnant_core.facts.read import load_facts
from remnant_core.facts.requests import ConflictQuery, FactBatch, NewFact, Text
from remnant_core.facts.write import write_facts
from remnant_core.fields import Request
from remnant_core.scopes import ScopeIds

if TYPE_CHECKING:
    from remnant_api.services import Services

Ids = Annotated[list[UUID], Meta(max_length=limits.REFERENCES)]
_SHOWN = 20


class StateFact(ScopeIds, kw_only=True, frozen=True):
    fact: Annotated[Text, Meta(description="One sentence that stands by itself.")]
    subject: Annotated[Text, Meta(description="What it is about: user, billing service.")] | None = None
    predicate: Annotated[Text, Meta(description="Which property: lives in, runs on.")] | None = None
    object: Annotated[Text, Meta(description="The property's value.")] | None = None
    cardinality: Annotated[
        Cardinality, Meta(description="With one, this ends the subject and predicate's earlier value.")
    ] = Cardinality.MANY
    fact_type: FactType = FactType.FACTUAL
    valid_from: Annotated[datetime, Meta(description="Since when it holds, if not now. ISO 8601.")] | None = None
    valid_until: datetime | None = None
    supersedes: Annotated[Ids, Meta(description="Facts that this one replaces.")] = []
    source_episode_ids: Annotated[Ids, Meta(description="Episodes that are its evidence.")] = []
    scope: WhoSees = None


async def state_fact(services: "Services", caller: Caller, arguments: StateFact) -> object:
    batch = FactBatch(memories=[as_request(arguments, NewFact)])
    receipts, new = await write_facts(services.database, caller, batch)
    (fact,) = receipts.memories
    async with services.database.connection() as connection:
        replaced = await load_facts(connection, fact.supersedes, caller)
        disputes = await conflicts.open_conflicts(connection, [fact.semantic_id], caller)
    return {
        "fact": FactBrief.of(fact),
        "already_known": not new,
        "replaces": [FactBrief.of(old) for old in replaced.values()],
        "conflict_ids": [conflict.conflict_id for conflict in disputes],
    }


async def explain(services: "Services", caller: Caller, arguments: OneMemory) -> object:
    async with services.database.connection() as connection:
        if episode := (await load_episodes(connection, [arguments.id], caller)).get(arguments.id):
            drawn = await load_facts(connection, episode.consolidated_into, caller)
            return {"episode": EpisodeBrief.of(episode), "facts": [FactBrief.of(fact) for fact in drawn.values()]}
    why = await explain_fact(services.database, caller, arguments.id)
    return {
        "fact": FactBrief.of(why.memory),
        "authority": why.memory.authority,
        "evidence_count": why.memory.evidence_count,
        "sources": [{"episode": EpisodeBrief.of(source), "quotes": source.quotes} for source in why.sources[-_SHOWN:]],
        "history": [FactBrief.of(fact) for fact in why.history],
        "relations": [
            {"type": related.type, "direction": related.direction, "fact": FactBrief.of(related.memory)}
            for related in why.relations[:_SHOWN]
        ],
        "conflict_ids": [conflict.conflict_id for conflict in why.conflicts if conflict.status == "open"],
    }


async def list_conflicts(services: "Services", caller: Caller, arguments: ScopeIds) -> object:
    address = caller.address(arguments)
    audiences = {address.audience(scope) for scope in address.scopes()}
    # Not by agent: in a shared scope, the other side is often another agent's.
    query = ConflictQuery(user_id=address.user_id, limit=limits.PAGE_ITEMS)
    seen = [
        conflict
        for conflict in (await conflicts.list_conflicts(services.database, caller, query)).conflicts
        if all(fact.audience(fact.scope) in audiences for fact in conflict.memories)
    ]
    return {"conflicts": [_brief(conflict) for conflict in seen[:_SHOWN]], "total": len(seen)}


class Resolve(Request, frozen=True):
    conflict_id: UUID
    winner_id: Annotated[UUID, Meta(description="The fact that stands.")]


async def resolve_conflict(services: "Services", caller: Caller, arguments: Resolve) -> object:
    return _brief(
        await conflicts.resolve_conflict(services.database, caller, arguments.conflict_id, arguments.winner_id)
    )


def _brief(conflict: conflicts.ConflictView) -> dict[str, object]:
    facts = [FactBrief.of(fact) for fact in conflict.memories]
    return {"conflict_id": conflict.conflict_id, "status": conflict.status, "reason": conflict.reason, "facts": facts}


TOOLS: list[Tool[Any]] = [
    Tool(
        "state_fact",
        "State something that holds until it changes: a preference, a convention, a setting. To change a fact, name it "
        "in supersedes, or give the same subject and predicate with cardinality one. The old one stays in the history.",
        Effect.ADDS,
        StateFact,
        state_fact,
    ),
    Tool(
        "explain",
        "Why a fact is believed: the episodes that it rests on, and its earlier and later versions. "
        "For an episode, its text and the facts drawn from it.",
        Effect.READS,
        OneMemory,
        explain,
    ),
    Tool(
        "list_conflicts",
        "Facts that contradict each other, where time does not settle which is right.",
        Effect.READS,
        ScopeIds,
        list_conflicts,
    ),
    Tool(
        "resolve_conflict",
        "Settle a conflict: one fact stands and the other ends. Ask the user unless the evidence is plain.",
        Effect.REMOVES,
        Resolve,
        resolve_conflict,
    ),
]
