"""A higher-level fact stands only while all the facts that it `derives` from do."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.derive.proposals import ProposedRetraction
from remnant_core.facts.model import Authority, Fact, Origin, RelationType
from remnant_core.facts.read import load_facts
from remnant_core.facts.validity import ends_at
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_ORIGIN = Origin(model="rules", policy="support-1")


class Review(Struct, frozen=True):
    retractions: tuple[ProposedRetraction, ...]
    freed: tuple[UUID, ...]  # what still stands of their support, and may be consolidated again


def support_of(fact: Fact) -> list[UUID]:
    return [relation.semantic_id for relation in fact.relations if relation.type is RelationType.DERIVES]


async def resting_on(connection: Connection, stream_id: UUID, fact_ids: Iterable[UUID]) -> list[Fact]:
    """The workers' current facts that derive from any of these."""
    ids = [row[0] for row in await connection.fetch(SQL["resting_on"], stream_id, list(fact_ids))]
    facts = (await load_facts(connection, ids)).values()
    return [fact for fact in facts if fact.active and fact.authority is Authority.DERIVED]


async def review_support(connection: Connection, stream_id: UUID, changed: Sequence[UUID]) -> Review:
    """One level only: each retraction is a fact event, which brings the level above to review."""
    higher = await resting_on(connection, stream_id, changed)
    found = await load_facts(connection, {key for fact in higher for key in support_of(fact)})
    retractions, freed = [], list[UUID]()
    for fact in higher:
        support = [found[key] for key in support_of(fact) if key in found]
        standing = [lower for lower in support if lower.active]
        if len(standing) < len(support_of(fact)):
            retractions.append(ProposedRetraction(target=fact.semantic_id, origin=_ORIGIN, quotes=()))
            freed += [lower.semantic_id for lower in standing]
        elif (end := earliest_end(support)) and end < (ends_at(fact) or datetime.max.replace(tzinfo=UTC)):
            # Nothing is written when a fact lapses, so an end that lies ahead is passed upwards now.
            retractions.append(ProposedRetraction(target=fact.semantic_id, origin=_ORIGIN, quotes=(), at=end))
    return Review(tuple(retractions), tuple(freed))


def earliest_end(facts: Iterable[Fact]) -> datetime | None:
    return min(filter(None, map(ends_at, facts)), default=None)
