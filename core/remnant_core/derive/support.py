"""A higher-level fact stands only while all the facts that it `derives` from do."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from uuid import UUID

from remnant_core.derive.proposals import ProposedRetraction
from remnant_core.facts.model import Authority, Fact, Origin, RelationType
from remnant_core.facts.read import load_facts
from remnant_core.facts.validity import ends_at
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_ORIGIN = Origin(model="rules", policy="support-1")


def support_of(fact: Fact) -> list[UUID]:
    return [relation.semantic_id for relation in fact.relations if relation.type is RelationType.DERIVES]


async def resting_on(connection: Connection, stream_id: UUID, fact_ids: Iterable[UUID]) -> list[Fact]:
    """The workers' current facts that derive from any of these."""
    ids = [row[0] for row in await connection.fetch(SQL["resting_on"], stream_id, list(fact_ids))]
    facts = (await load_facts(connection, ids)).values()
    return [fact for fact in facts if fact.active and fact.authority is Authority.DERIVED]


async def review_support(connection: Connection, stream_id: UUID, changed: Sequence[UUID]) -> list[ProposedRetraction]:
    """One level only: each retraction is a fact event, which brings the level above to review."""
    higher = await resting_on(connection, stream_id, changed)
    found = await load_facts(connection, {key for fact in higher for key in support_of(fact)})
    retractions = []
    for fact in higher:
        support = [found[key] for key in support_of(fact) if key in found]
        if sum(lower.active for lower in support) < len(support_of(fact)):
            retractions.append(ProposedRetraction(target=fact.semantic_id, origin=_ORIGIN, quotes=()))
        elif (end := earliest_end(support)) and end < (ends_at(fact) or datetime.max.replace(tzinfo=UTC)):
            # Nothing is written when a fact lapses, so an end that lies ahead is passed upwards now.
            retractions.append(ProposedRetraction(target=fact.semantic_id, origin=_ORIGIN, quotes=(), at=end))
    return retractions


def earliest_end(facts: Iterable[Fact]) -> datetime | None:
    return min(filter(None, map(ends_at, facts)), default=None)
