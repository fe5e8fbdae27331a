"""Check requests against what they refer to, and turn them into statements."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.episodes.references import EpisodeRefs
from remnant_core.errors import Erased, Forbidden, Invalid, NotFound
from remnant_core.facts.book import FactBook
from remnant_core.facts.fold import Folded
from remnant_core.facts.model import Authority, Cardinality, FactType, Relation, RelationType
from remnant_core.facts.read import FactRow
from remnant_core.facts.requests import NewFact, Retract, SlotValue
from remnant_core.facts.slots import SlotKey, slot_id, slot_key, value_id
from remnant_core.facts.statements import Assertion, Filed, Retraction
from remnant_core.facts.validity import holds
from remnant_core.fields import check_metadata
from remnant_core.log.events import Event, new_id
from remnant_core.scopes import Address, Scope
from remnant_core.text.clean import tidy

_RETIRING = (RelationType.UPDATES, RelationType.MERGES)


class Place(Struct, frozen=True):
    """Where a request files its statements, and with what authority."""

    address: Address
    scope: Scope
    stream_id: UUID
    audience_id: UUID
    authority: Authority

    @classmethod
    def of(cls, caller: Caller, address: Address, scope: Scope, asked: Authority | None) -> "Place":
        caller.check_write(scope)
        if caller.lease is not None:
            asked = Authority.DERIVED
        elif asked is Authority.DERIVED:
            raise Forbidden("Only Remnant's workers write with the authority 'derived'. Leave authority out.")
        elif asked is Authority.OPERATOR:
            caller.require(KeyRole.ADMIN, "The authority 'operator'")
        tenant = caller.tenant
        stream_id, audience_id = tenant.stream_id(address, scope), tenant.audience_id(address, scope)
        return cls(address, scope, stream_id, audience_id, asked or Authority.AGENT)

    def filed(self, slot: UUID) -> Filed:
        return Filed(self.address, self.scope, slot)


def sources_of(request: NewFact | Retract) -> tuple[UUID, ...]:
    return tuple(dict.fromkeys([*request.source_episode_ids, *(quote.episode_id for quote in request.quotes)]))


def check_fact(request: NewFact) -> None:
    if not tidy(request.fact).strip():
        raise Invalid("The fact is blank.")
    if request.cardinality is Cardinality.ONE and not (_given(request.subject) and _given(request.predicate)):
        raise Invalid("The cardinality 'one' needs a subject and a predicate, which name the slot.")
    check_metadata(request.metadata)


def _given(text: str | None) -> str | None:
    return (text or "").strip() or None


class Drafter:
    def __init__(self, book: FactBook, episodes: EpisodeRefs, facts: dict[UUID, FactRow]) -> None:
        self._book = book
        self._tenant = book.appender.tenant
        self._episodes = episodes
        self._facts = facts

    def key(self, request: NewFact, place: Place) -> SlotKey:
        slot = (_given(request.subject), _given(request.predicate), _given(request.object))
        return slot_key(self._tenant, place.audience_id, tidy(request.fact), *slot)

    def claim(self, claim: SlotValue, place: Place) -> tuple[UUID, UUID | None]:
        slot = slot_id(self._tenant, place.audience_id, claim.subject, claim.predicate)
        return slot, value_id(self._tenant, slot, claim.object) if claim.object else None

    def assert_fact(self, request: NewFact, place: Place) -> Event:
        key, event_id = self.key(request, place), new_id()
        evidence_time = self._evidence_time(request, place)
        for relation in request.relations:
            self._check_relation(relation, place)
        named = [*request.supersedes, *(r.semantic_id for r in request.relations if r.type in _RETIRING)]
        ended = list({t.fact.semantic_id: t for t in (self._target(name, place) for name in named)}.values())
        correcting = request.fact_type is FactType.CORRECTION
        corrected_from = min((t.fact.valid_from for t in ended if correcting), default=None)
        valid_from = request.valid_from or corrected_from or evidence_time
        for name, end in (("valid_until", request.valid_until), ("expires_at", request.expires_at)):
            if end is not None and end <= valid_from:
                if request.valid_from is not None and name == "valid_until":
                    raise Invalid("valid_until must be later than valid_from.")
                valid_from = valid_from if request.valid_from else end  # over before we heard of it: it never holds
        if correcting and not ended:
            ended = self._corrected_later(key, valid_from)
        claims = [claim for claim in (self.claim(claim, place) for claim in request.replaces) if claim != key]
        replaced = [*ended, *(folded for claim in claims for folded in self._holding(claim, valid_from, key))]

        for target in ended:
            at = min(valid_from, target.fact.valid_from) if correcting else valid_from
            self._book.add(ending(target, place, at, by=event_id))
        for slot, value in claims:
            over = Retraction(filed=place.filed(slot), at=valid_from, value_id=value, by=event_id)
            self._book.add(replace(over, authority=place.authority, origin=request.origin))
        yielding = [
            t.fact
            for t in replaced
            if place.authority is Authority.OPERATOR or t.fact.authority is not Authority.OPERATOR
        ]
        assertion = Assertion(
            filed=place.filed(key.slot_id),
            value_id=key.value_id,
            fact=tidy(request.fact).strip(),
            subject=_given(request.subject),
            predicate=_given(request.predicate),
            object=_given(request.object),
            cardinality=request.cardinality,
            fact_type=request.fact_type,
            valid_from=valid_from,
            valid_until=request.valid_until,
            expires_at=request.expires_at,
            sources=sources_of(request),
            quotes=tuple(request.quotes),
            supersedes=tuple(fact.semantic_id for fact in yielding),
            follows_version=max((fact.version for fact in yielding), default=0),
            relations=tuple(request.relations),
            confidence=request.confidence,
            importance=request.importance,
            domain=request.domain or "general",
            metadata=request.metadata,
            idempotency_key=request.idempotency_key,
            authority=place.authority,
            origin=request.origin,
        )
        return self._book.add(assertion, event_id)

    def retract(self, request: Retract, place: Place) -> None:
        evidence_time = self._evidence_time(request, place)
        at = request.at or evidence_time
        if request.semantic_id is not None:
            retraction = ending(self._target(request.semantic_id, place), place, at, by=None)
        elif request.slot is not None:
            slot, value = self.claim(request.slot, place)
            retraction = Retraction(filed=place.filed(slot), at=at, value_id=value, authority=place.authority)
        evidence = {"sources": sources_of(request), "quotes": tuple(request.quotes), "origin": request.origin}
        self._book.add(replace(retraction, **evidence))

    def _evidence_time(self, request: NewFact | Retract, place: Place) -> datetime:
        """Also checks the evidence."""
        sources = [self._episodes[source] for source in sources_of(request)]
        for quote in request.quotes:
            if not 0 <= quote.start < quote.end <= self._episodes[quote.episode_id].length:
                raise Invalid(f"A quote's start and end must lie within the episode {quote.episode_id}.")
        if place.authority is Authority.DERIVED:
            if any(source.audience_id != place.audience_id for source in sources):
                raise Forbidden("A derived fact must have the scope and ids of its sources.")
            if any(source.sealed for source in sources):
                raise Erased("A fact from one of these episodes was erased, so no more are derived from it.")
        return max((source.occurred_at for source in sources), default=self._book.appender.now(place.stream_id))

    def _row(self, fact_id: UUID, place: Place) -> FactRow:
        if fact_id in self._facts:
            return self._facts[fact_id]
        if place.authority is Authority.DERIVED:  # a worker names only facts that it has read
            raise Erased(f"The fact {fact_id} has been erased.")
        raise NotFound(f"No fact has the id {fact_id}.")

    def _check_relation(self, relation: Relation, place: Place) -> None:
        if self._row(relation.semantic_id, place).audience_id == place.audience_id:
            return
        if place.authority is Authority.DERIVED:
            raise Forbidden("A derived fact must have the scope and ids of the facts that it relates to.")
        if relation.type is RelationType.CONTRADICTS:
            raise Invalid(f"The fact {relation.semantic_id} is in another scope, and a conflict cannot cross scopes.")

    def _corrected_later(self, key: SlotKey, moment: datetime) -> list[Folded]:
        """A correction dated before anything that the slot holds can only mean the value that comes next."""
        facts = [f for f in self._book.slot(key.slot_id).facts.values() if f.fact.valid_until != f.fact.valid_from]
        later = sorted((f for f in facts if f.fact.valid_from > moment), key=lambda f: f.fact.valid_from)
        if any(holds(f.fact, moment) for f in facts):
            return []
        return [f for f in later[:1] if f.fact.cardinality is Cardinality.ONE and f.value_id != key.value_id]

    def _target(self, fact_id: UUID, place: Place) -> Folded:
        row = self._row(fact_id, place)
        if row.audience_id != place.audience_id:
            raise Invalid(
                f"The fact {fact_id} is in another scope. A fact replaces only facts of its own scope and ids."
            )
        slot = self._book.slot(row.slot_id)
        return slot.facts[slot.fact_of[row.fact.semantic_id]]

    def _holding(self, claim: tuple[UUID, UUID | None], moment: datetime, own: SlotKey) -> Sequence[Folded]:
        return [
            folded
            for folded in self._book.slot(claim[0]).facts.values()
            if (value := folded.value_id) != own.value_id and claim[1] in (None, value) and holds(folded.fact, moment)
        ]


def ending(target: Folded, place: Place, at: datetime, by: UUID | None) -> Retraction:
    slot, members = target.assertions[0].body.filed.slot_id, tuple(a.id for a in target.assertions)
    return Retraction(filed=place.filed(slot), at=at, targets=members, by=by, authority=place.authority)
