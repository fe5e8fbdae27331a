"""Write facts, retractions and consolidation marks in one transaction."""

from functools import partial
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.episodes.marks import add_consolidated
from remnant_core.episodes.references import EpisodeRefs
from remnant_core.errors import Erased, Forbidden, Invalid, NotFound, each
from remnant_core.facts.book import FactBook
from remnant_core.facts.drafting import Drafter, Place, check_fact, sources_of
from remnant_core.facts.model import Fact
from remnant_core.facts.read import FactRow, load_facts, load_rows
from remnant_core.facts.requests import FactBatch, NewFact, Retract
from remnant_core.log.append import Appender
from remnant_core.log.repeats import FirstWrite, Repeats, repeat_key
from remnant_core.postgres.database import Connection, Database
from remnant_core.work.jobs import hold_lease


class FactReceipts(Struct, frozen=True):
    memories: list[Fact]
    retracted: list[Fact]  # those that were named by id
    consolidated_episode_ids: list[UUID]


async def write_facts(database: Database, caller: Caller, batch: FactBatch) -> tuple[FactReceipts, bool]:
    """All or none. Also says whether any fact is new. A refusal counts its items through `memories`, then `retract`."""
    retractions = [Retract(semantic_id=item) if isinstance(item, UUID) else item for item in batch.retract]
    requests: list[NewFact | Retract] = [*batch.memories, *retractions]
    async with database.transaction() as connection:
        episodes, facts = await _load_references(connection, caller, requests, batch)
        places = each(requests, partial(_place, caller, facts))
        streams = {place.stream_id for place in places} | episodes.streams | {row.stream_id for row in facts.values()}
        if caller.lease is not None and not streams <= {caller.lease.stream_id}:
            raise Forbidden("A worker writes only to the stream that it holds the lease of.")
        appender = Appender(connection, caller.tenant)
        await appender.lock(streams)
        if caller.lease is not None:
            await hold_lease(connection, caller.lease)
        # Erasure takes the same locks, so what is found now stays until this commits.
        episodes, facts = await _load_references(connection, caller, requests, batch)

        writer = _Writer(appender, episodes, facts)
        pairs = list(zip(requests, places, strict=True))
        await writer.open(pairs)
        event_ids = writer.write(pairs)
        # An episode erased meanwhile needs no mark. One that never existed is the caller's mistake.
        marked = [episodes[key] for key in batch.consolidated_episode_ids if key not in episodes.erased]
        for episode in marked:
            caller.check_write(episode.scope)
        await add_consolidated(appender, marked)
        await writer.save()

        retracted = [request.semantic_id for request in retractions if request.semantic_id is not None]
        found = await load_facts(connection, [*event_ids, *retracted])
        if any(event_id not in found for event_id in event_ids):
            raise Erased("This was written before and has since been withdrawn. It is not written again.")
    receipts = FactReceipts(
        [found[key] for key in event_ids], [found[key] for key in retracted], [ref.episode_id for ref in marked]
    )
    return receipts, any(found[key].semantic_id == key for key in writer.asserted)


async def _load_references(
    connection: Connection, caller: Caller, requests: list[NewFact | Retract], batch: FactBatch
) -> tuple[EpisodeRefs, dict[UUID, FactRow]]:
    episode_ids = {*batch.consolidated_episode_ids, *(key for request in requests for key in sources_of(request))}
    fact_ids = {request.semantic_id for request in requests if isinstance(request, Retract) and request.semantic_id}
    for fact in batch.memories:
        fact_ids.update(fact.supersedes, (relation.semantic_id for relation in fact.relations))
    return await EpisodeRefs.load(connection, caller, episode_ids), await load_rows(connection, fact_ids, caller)


def _place(caller: Caller, facts: dict[UUID, FactRow], request: NewFact | Retract) -> Place:
    if isinstance(request, NewFact):
        check_fact(request)
    elif (request.semantic_id is None) == (request.slot is None):
        raise Invalid("A retraction names either a semantic_id or a slot, and not both.")
    elif request.semantic_id is not None:
        if request.semantic_id not in facts:
            raise (Erased if caller.lease else NotFound)(f"No fact has the id {request.semantic_id}.")
        fact = facts[request.semantic_id].fact
        return Place.of(caller, fact.impersonal(fact.scope), fact.scope, request.authority)
    return Place.of(caller, caller.address(request), request.scope, request.authority)


class _Writer:
    def __init__(self, appender: Appender, episodes: EpisodeRefs, facts: dict[UUID, FactRow]) -> None:
        self._book = FactBook(appender)
        self._repeats = Repeats(appender)
        self._drafter = Drafter(self._book, episodes, facts)
        self._named_slots = {row.slot_id for row in facts.values()}
        self.asserted: list[UUID] = []

    async def open(self, pairs: list[tuple[NewFact | Retract, Place]]) -> None:
        slots, keys = set(self._named_slots), []
        for request, place in pairs:
            if isinstance(request, NewFact):
                slots.add(self._drafter.key(request, place).slot_id)
                slots.update(self._drafter.claim(claim, place)[0] for claim in request.replaces)
                keys.append(self._key(request, place))
            elif request.slot is not None:
                slots.add(self._drafter.claim(request.slot, place)[0])
        await self._book.open(slots)
        await self._repeats.load(key for key in keys if key is not None)

    def write(self, pairs: list[tuple[NewFact | Retract, Place]]) -> list[UUID]:
        """Retractions go first, so that "no longer this, but that" at one moment leaves "that" standing."""
        each(pairs, lambda pair: self._drafter.retract(pair[0], pair[1]) if isinstance(pair[0], Retract) else None)
        return each([(request, place) for request, place in pairs if isinstance(request, NewFact)], self._assert)

    async def save(self) -> None:
        await self._book.save()
        await self._book.appender.save()
        await self._repeats.save()

    def _assert(self, pair: tuple[NewFact, Place]) -> UUID:
        request, place = pair
        key = self._key(request, place)
        if key is not None and (first := self._repeats.find(key, request)):
            return first.event_id
        event = self._drafter.assert_fact(request, place)
        if key is not None:
            self._repeats.remember(key, FirstWrite.of(event), request)
        self.asserted.append(event.event_id)
        return event.event_id

    def _key(self, request: NewFact, place: Place) -> UUID | None:
        name = request.idempotency_key
        return None if name is None else repeat_key(self._book.appender.tenant, place.stream_id, "fact key", name)
