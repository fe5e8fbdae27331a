"""A statement may be written after the message that ended it. So the likeliest later episodes are read again. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from uuid import UUID

from remnant_core.derive.clusters import Vector
from remnant_core.derive.proposals import Claim, Proposals, ProposedFact
from remnant_core.episodes.model import Episode

_FOR_EACH, _IN_ALL = 4, 40


def choose_later(
    episodes: Sequence[Episode], done: Mapping[UUID, datetime], vectors: Mapping[UUID, Vector]
) -> set[UUID]:
    """Of those consolidated already, the nearest in meaning that occurred after each episode."""
    nearest: list[tuple[float, UUID]] = []
    for episode in episodes:
        if (own := vectors.get(episode.episode_id)) is not None:
            later = (key for key, at in done.items() if at > episode.occurred_at and key in vectors)
            nearest += sorted(((float(vectors[key] @ own), key) for key in later), reverse=True)[:_FOR_EACH]
    return set(list(dict.fromkeys(key for _, key in sorted(nearest, reverse=True)))[:_IN_ALL])


def only_endings(proposals: Proposals, stated: Sequence[ProposedFact]) -> Proposals:
    """What an episode that is read again does to the facts just stated. The rest it has said before."""
    values = [Claim(fact.subject or "", fact.predicate or "", fact.object) for fact in stated]

    def ends_one(claims: Iterable[Claim | UUID]) -> bool:
        return any(isinstance(claim, Claim) and claim.names(own) for claim in claims for own in values)

    return Proposals(
        tuple(fact for fact in proposals.facts if ends_one(fact.replaces)),
        tuple(retraction for retraction in proposals.retractions if ends_one([retraction.target])),
    )
