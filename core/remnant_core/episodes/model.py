"""An episode as it is stored and returned."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from remnant_core.fields import Metadata
from remnant_core.scopes import Address, Scope


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    SYSTEM = "system"

    @classmethod
    def _missing_(cls, value: object) -> "Role | None":
        """OpenAI's and LangChain's other names for the same roles."""
        return {"developer": cls.SYSTEM, "function": cls.TOOL, "human": cls.USER, "ai": cls.ASSISTANT}.get(str(value))


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    PARTIAL = "partial"
    UNKNOWN = "unknown"


class Part(Struct, frozen=True):
    """One message of an episode: `raw_content[start:end]`, and who said it."""

    role: Role
    speaker: str | None
    start: int
    end: int


class Parse(Struct, kw_only=True, frozen=True):
    """What the parse stage found. The defaults are the neutral values of an episode not yet parsed."""

    intent: str = ""
    entities: tuple[str, ...] = ()
    domain: str = "general"
    emotion: str = ""
    importance: float = 0.5


class StageState(Struct, frozen=True):
    state: str  # pending, done or failed
    error: str | None = None


class Episode(Address, kw_only=True, frozen=True):
    episode_id: UUID
    scope: Scope = Scope.USER
    position: int = 0
    role: Role = Role.USER
    speaker: str | None = None
    raw_content: str
    parts: tuple[Part, ...]
    kind: str | None = None
    title: str | None = None
    tags: tuple[str, ...] = ()
    source: str | None = None
    files_changed: tuple[str, ...] = ()
    commands_run: tuple[str, ...] = ()
    memories_used: tuple[UUID, ...] = ()
    metadata: Metadata = {}
    outcome: Outcome = Outcome.UNKNOWN
    extract: bool = True
    occurred_at: datetime  # with the offset that it was written with
    created_at: datetime
    intent: str = ""
    parsed_entities: tuple[str, ...] = ()
    domain: str = "general"
    emotion_signal: str = ""
    importance_score: float = 0.5
    retrieval_count: int = 0
    consolidated: bool = False
    consolidated_into: tuple[UUID, ...] = ()
    processing: dict[str, StageState] = {}

    def passages(self) -> Iterator[tuple[Part, str]]:
        for part in self.parts:
            yield part, self.raw_content[part.start : part.end]
