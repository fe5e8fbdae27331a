"""What consolidation proposes, whether rules or an LLM did the reading."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.facts.model import Cardinality, FactType, Origin, Quote, Relation


class Claim(Struct, frozen=True):
    """A value of a slot. With no object, whatever the slot holds."""

    subject: str
    predicate: str
    object: str | None = None

    def names(self, other: "Claim") -> bool:
        """In any letter case."""
        same_slot = (self.subject.casefold(), self.predicate) == (other.subject.casefold(), other.predicate)
        return same_slot and (not self.object or self.object.casefold() == (other.object or "").casefold())


class ProposedFact(Struct, kw_only=True, frozen=True):
    fact: str
    origin: Origin
    quotes: tuple[Quote, ...]
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    cardinality: Cardinality = Cardinality.MANY
    fact_type: FactType = FactType.FACTUAL
    valid_from: datetime | None = None  # default: when its evidence occurred
    valid_until: datetime | None = None
    confidence: float = 0.8
    importance: float = 0.5
    # What it ends in other slots, as "dislikes sailing" ends "likes sailing", even if that is written later.
    replaces: tuple[Claim, ...] = ()
    supersedes: tuple[UUID, ...] = ()
    relations: tuple[Relation, ...] = ()


class ProposedRetraction(Struct, kw_only=True, frozen=True):
    """Something stopped being true, and nothing takes its place."""

    target: Claim | UUID
    origin: Origin
    quotes: tuple[Quote, ...]
    at: datetime | None = None  # default: when its evidence occurred


class Proposals(Struct, frozen=True):
    facts: tuple[ProposedFact, ...] = ()
    retractions: tuple[ProposedRetraction, ...] = ()
