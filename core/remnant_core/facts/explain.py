"""Why a fact is believed."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct
from msgspec.structs import asdict

from remnant_core.auth.caller import Caller
from remnant_core.episodes.model import Episode
from remnant_core.episodes.read import load_episodes
from remnant_core.facts.conflicts import conflicts_of
from remnant_core.facts.fold import VERSION, Folded, fold
from remnant_core.facts.model import Authority, Conflict, Fact, Origin, RelationType
from remnant_core.facts.projection import load_histories
from remnant_core.facts.read import get_row, load_facts
from remnant_core.facts.statements import Assertion, Retraction, Statement, of_kind
from remnant_core.postgres.database import Connection, Database

_MOST_RELATED = 200
_SLOT_OF = "SELECT slot_id FROM statements WHERE event_id = $1"
_POINTING_HERE = """
SELECT DISTINCT p.kind, s.fact_id FROM provenance p JOIN statements s USING (event_id)
WHERE p.target_id = ANY($1) AND p.kind = ANY($2) AND s.fact_id IS NOT NULL ORDER BY s.fact_id, p.kind LIMIT $3
"""


class Evidence(Episode, kw_only=True, frozen=True):
    quotes: list[str]


class Said(Struct, kw_only=True, frozen=True):
    """One assertion of the fact, or the retraction that ended it."""

    kind: str
    fact: str | None
    at: datetime
    recorded_at: datetime
    authority: Authority
    origin: Origin | None
    source_episode_ids: list[UUID]


class Related(Struct, frozen=True):
    type: RelationType
    semantic_id: UUID
    direction: str  # outgoing or incoming
    memory: Fact


class Explanation(Struct, kw_only=True, frozen=True):
    memory: Fact
    sources: list[Evidence]
    statements: list[Said]
    history: list[Fact]
    relations: list[Related]
    conflicts: list[Conflict]
    fold_version: int = VERSION


async def explain(database: Database, caller: Caller, fact_id: UUID) -> Explanation:
    async with database.snapshot() as connection:
        row = await get_row(connection, caller, fact_id)
        fact = row.fact
        history = (await load_histories(connection, [row.slot_id]))[row.slot_id]
        slot = fold(history.statements, history.gone)
        folded = slot.facts[fact.semantic_id]
        aliases = [key for key, owner in slot.fact_of.items() if owner == fact.semantic_id]
        return Explanation(
            memory=fact,
            sources=await _sources(connection, caller, folded),
            statements=_statements(folded, history.gone, await _grounds_of_heir(connection, caller, folded)),
            history=await _versions(connection, caller, fact),
            relations=await _relations(connection, caller, fact, aliases),
            conflicts=await conflicts_of(connection, aliases, caller),
        )


async def _sources(connection: Connection, caller: Caller, folded: Folded) -> list[Evidence]:
    episodes = await load_episodes(connection, folded.fact.source_episode_ids, caller)
    quotes = dict.fromkeys(quote for assertion in folded.assertions for quote in assertion.body.quotes)
    return [
        Evidence(
            **asdict(episode), quotes=[episode.raw_content[q.start : q.end] for q in quotes if q.episode_id == key]
        )
        for key in folded.fact.source_episode_ids
        if (episode := episodes.get(key))
    ]


async def _grounds_of_heir(connection: Connection, caller: Caller, folded: Folded) -> list[UUID]:
    """A retraction that a new fact caused names no episodes of its own: it rests on those of that assertion."""
    if folded.retraction is None or (heir := folded.retraction.body.by) is None:
        return []
    histories = await load_histories(connection, [row[0] for row in await connection.fetch(_SLOT_OF, heir)])
    assertions = (each for history in histories.values() for each in of_kind(history.statements, Assertion))
    sources = next((each.body.sources for each in assertions if each.id == heir), ())
    seen = await load_episodes(connection, sources, caller)
    return [key for key in sources if key in seen]


def _statements(folded: Folded, gone: set[UUID], heirs_sources: list[UUID]) -> list[Said]:
    statements: list[Statement[Assertion | Retraction]] = [*folded.assertions, *filter(None, [folded.retraction])]
    return [
        Said(
            kind="assertion" if isinstance(body, Assertion) else "retraction",
            fact=body.fact if isinstance(body, Assertion) else None,
            at=body.valid_from if isinstance(body, Assertion) else body.at,
            recorded_at=statement.recorded_at,
            authority=body.authority,
            origin=body.origin,
            source_episode_ids=[key for key in body.sources if key not in gone]
            or (heirs_sources if isinstance(body, Retraction) else []),
        )
        for statement in statements
        for body in [statement.body]
    ]


async def _versions(connection: Connection, caller: Caller, fact: Fact) -> list[Fact]:
    """The chain that it is part of, oldest first."""
    chain, frontier = {fact.semantic_id: fact}, [fact]
    while frontier and len(chain) < _MOST_RELATED:
        linked = {key for known in frontier for key in (*known.supersedes, known.superseded_by) if key is not None}
        found = (await load_facts(connection, linked - chain.keys(), caller)).values()
        frontier = [other for other in found if other.semantic_id not in chain]
        chain |= {other.semantic_id: other for other in frontier}
    return sorted(chain.values(), key=lambda other: (other.version, other.valid_from, other.created_at))


async def _relations(connection: Connection, caller: Caller, fact: Fact, aliases: list[UUID]) -> list[Related]:
    incoming = await connection.fetch(_POINTING_HERE, aliases, list(RelationType), _MOST_RELATED)
    links = [(relation.type, relation.semantic_id, "outgoing") for relation in fact.relations]
    links += [(RelationType(kind), other, "incoming") for kind, other in incoming]
    others = await load_facts(connection, {other for _, other, _ in links}, caller)
    return [Related(kind, others[key].semantic_id, way, others[key]) for kind, key, way in links if key in others]
