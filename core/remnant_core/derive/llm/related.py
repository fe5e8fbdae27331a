"""The current facts that bear on some episodes or on another fact. Their number does not grow with the store."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain, zip_longest
from uuid import UUID

from remnant_core.derive.clusters import Vector
from remnant_core.derive.intake import Owner, find_newest_facts
from remnant_core.facts.model import Fact
from remnant_core.facts.read import FactRow, load_rows
from remnant_core.postgres.database import Database
from remnant_core.stores.points import Hit, Kind, Search, Within
from remnant_core.stores.vectors import Vectors

MOST_RELATED = 24
_NEWEST = 6
_LONGEST_SHOWN = 500


def owner_of(row: FactRow) -> Owner:
    return Owner(row.stream_id, row.audience_id, row.fact.agent_id, row.fact.user_id)


def can_be_shown(fact: Fact) -> bool:
    texts = (fact.fact, fact.subject, fact.predicate, fact.object)
    return fact.active and sum(len(text or "") for text in texts) <= _LONGEST_SHOWN


class RelatedFacts:
    def __init__(self, database: Database, vectors: Vectors) -> None:
        self._database = database
        self._vectors = vectors

    async def around(self, owner: Owner, meanings: Sequence[Vector]) -> list[Fact]:
        """Each meaning's nearest in turn, and the newest, which this very job may have written and not yet indexed."""
        hits = await self.nearest(owner, meanings, MOST_RELATED)
        async with self._database.connection() as connection:
            newest = await find_newest_facts(connection, owner, _NEWEST)
        in_turn = (hit.item_id for hit in chain(*zip_longest(*hits)) if hit)
        return await self.load(owner, list(dict.fromkeys([*newest, *in_turn]))[: 4 * MOST_RELATED])

    async def nearest(self, owner: Owner, meanings: Sequence[Vector], limit: int) -> list[list[Hit]]:
        within = Within(audiences=[owner.audience_id], kind=Kind.FACT, unended_at=datetime.now(UTC))
        searches = [Search(meaning.tolist(), within, limit) for meaning in meanings]
        return await self._vectors.search(searches) if searches else []

    async def load(self, owner: Owner, ids: Iterable[UUID]) -> list[Fact]:
        """In the order given. Postgres has the last word on whose they are and whether they hold."""
        wanted = list(ids)
        async with self._database.connection() as connection:
            rows = await load_rows(connection, wanted)
        own = (rows[key].fact for key in wanted if key in rows and owner_of(rows[key]) == owner)
        return list({fact.semantic_id: fact for fact in own if can_be_shown(fact)}.values())
