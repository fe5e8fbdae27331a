"""Episodes and facts, cut down to what is worth a model's context. The resources give them whole."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.episodes.model import Episode
from remnant_core.facts.model import Fact, Status
from remnant_core.scopes import Scope

_EPISODE_CHARS = 2000


class FactBrief(Struct, frozen=True, omit_defaults=True):
    id: UUID
    fact: str
    status: Status
    scope: Scope
    valid_from: datetime
    valid_until: datetime | None = None

    @classmethod
    def of(cls, fact: Fact) -> "FactBrief":
        return cls(fact.semantic_id, fact.fact, fact.status, fact.scope, fact.valid_from, fact.valid_until)


class EpisodeBrief(Struct, frozen=True, omit_defaults=True):
    id: UUID
    occurred_at: datetime
    role: str
    content: str
    kind: str | None = None
    title: str | None = None

    @classmethod
    def of(cls, episode: Episode) -> "EpisodeBrief":
        content = clipped(episode.raw_content, _EPISODE_CHARS)
        return cls(episode.episode_id, episode.occurred_at, episode.role, content, episode.kind, episode.title)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most} more characters]"
