"""How age lowers a memory's rank. A policy applies at read time, so changing one reindexes nothing."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from remnant_core.facts.model import FactType
from remnant_core.fields import Request, Share

EPISODE = "episode"
DAY_SECONDS = 86_400

Days = Annotated[float, Meta(ge=0.0001, le=1_000_000)]

_TYPES = {EPISODE, *FactType}


class DecayPolicy(Request, kw_only=True, frozen=True):
    """A type is a fact's type, or `episode`. The empty policy decays nothing."""

    half_life_days: Days | None = None
    by_type: dict[str, Days] = {}
    permanent: tuple[str, ...] = (FactType.INSTRUCTION, FactType.CONSTRAINT)
    floor: Share = 0.1

    def __post_init__(self) -> None:
        if not _TYPES.issuperset([*self.by_type, *self.permanent]):
            raise ValueError(f"A decay policy's types must be among {', '.join(sorted(_TYPES))}")

    def half_life(self, memory_type: str) -> float | None:
        """In seconds. None for a type that does not decay."""
        days = self.by_type.get(memory_type, None if memory_type in self.permanent else self.half_life_days)
        return None if days is None else days * DAY_SECONDS

    def factor(self, memory_type: str, since: datetime, now: datetime) -> float:
        if (half_life := self.half_life(memory_type)) is None:
            return 1.0
        age = max((now - since).total_seconds(), 0.0)
        return self.floor + (1 - self.floor) * float(0.5 ** (age / half_life))
