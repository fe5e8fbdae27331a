"""The erasable payloads of events about episodes. Released fields are never changed."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.episodes.details import Details
from remnant_core.episodes.model import Outcome, Parse, Part, Role
from remnant_core.facts.model import Origin
from remnant_core.fields import Metadata
from remnant_core.scopes import Address, Scope


class Written(Struct, kw_only=True, frozen=True):
    address: Address
    scope: Scope
    role: Role
    speaker: str | None
    content: str
    parts: tuple[Part, ...]
    occurred_at: datetime | None  # None: when it was recorded
    outcome: Outcome
    extract: bool
    metadata: Metadata
    details: Details = Details()


class Parsed(Struct, frozen=True):
    episode_id: UUID
    parse: Parse
    origin: Origin
