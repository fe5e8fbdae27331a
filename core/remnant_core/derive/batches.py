"""Turn proposals into requests for the semantic routes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from msgspec.structs import asdict

from remnant_core import limits
from remnant_core.derive.proposals import Claim, Proposals, ProposedFact, ProposedRetraction
from remnant_core.episodes.model import Episode
from remnant_core.facts.model import Fact
from remnant_core.facts.requests import FactBatch, NewFact, Retract, SlotValue

Source = Episode | Fact


def to_batches(
    proposals: Proposals, sources: Mapping[UUID, Source], consolidated: Sequence[UUID]
) -> Iterator[FactBatch]:
    """One batch, unless it would pass the API's limit. The marks then go last, so that a failure loses no fact."""
    memories = [new for fact in proposals.facts if _fits(new := _new_fact(fact, sources))]
    retractions: list[UUID | Retract] = [_retract(retraction, sources) for retraction in proposals.retractions]
    step = limits.BATCH_ITEMS
    starts = range(0, max(len(memories), len(retractions), bool(consolidated)), step)
    for start in starts:
        yield FactBatch(
            memories=memories[start : start + step],
            retract=retractions[start : start + step],
            consolidated_episode_ids=list(consolidated) if start == starts[-1] else [],
        )


def _fits(new: NewFact) -> bool:
    """An endless sentence is no fact, and the API would refuse its whole batch."""
    texts = (new.fact, new.subject, new.predicate, new.object, *(claim.object for claim in new.replaces))
    return all(len(text or "") <= limits.FACT_CHARS for text in texts)


def _place(source: Source) -> dict[str, Any]:
    return {"scope": source.scope, **asdict(source.address)}


def _slot(claim: Claim) -> SlotValue:
    return SlotValue(claim.subject, claim.predicate, claim.object)


def _new_fact(fact: ProposedFact, sources: Mapping[UUID, Source]) -> NewFact:
    source = sources[fact.quotes[-1].episode_id if fact.quotes else fact.relations[0].semantic_id]
    return NewFact(
        **_place(source),
        fact=fact.fact,
        subject=fact.subject,
        predicate=fact.predicate,
        object=fact.object,
        cardinality=fact.cardinality,
        fact_type=fact.fact_type,
        valid_from=fact.valid_from,
        valid_until=fact.valid_until,
        quotes=list(fact.quotes[: limits.REFERENCES]),
        supersedes=list(fact.supersedes),
        replaces=[_slot(claim) for claim in fact.replaces],
        relations=list(fact.relations),
        confidence=fact.confidence,
        importance=fact.importance,
        domain=source.domain,
        origin=fact.origin,
    )


def _retract(retraction: ProposedRetraction, sources: Mapping[UUID, Source]) -> Retract:
    target, quotes = retraction.target, list(retraction.quotes[: limits.REFERENCES])
    if isinstance(target, UUID):
        return Retract(semantic_id=target, at=retraction.at, quotes=quotes, origin=retraction.origin)
    place = _place(sources[quotes[-1].episode_id])
    return Retract(**place, slot=_slot(target), at=retraction.at, quotes=quotes, origin=retraction.origin)
