"""Check the episodes that a fact or a mark refers to."""

from collections.abc import Collection
from datetime import datetime, timedelta, timezone
from typing import Self
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.errors import Erased, NotFound
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries
from remnant_core.scopes import Scope

SQL = load_queries(__file__)


class EpisodeRef(Struct, frozen=True):
    episode_id: UUID
    stream_id: UUID
    audience_id: UUID
    scope: Scope
    occurred_at: datetime
    length: int
    consolidated: bool
    marked_into: list[UUID]
    sealed: bool


class EpisodeRefs(Struct, frozen=True):
    found: dict[UUID, EpisodeRef]
    erased: set[UUID]

    @classmethod
    async def load(cls, connection: Connection, caller: Caller, ids: Collection[UUID]) -> Self:
        found = {}
        for row in await connection.fetch(SQL["found"], *caller.sight, list(ids)) if ids else ():
            episode_id, stream_id, audience_id, scope, occurred_at, offset, *rest = row
            local = occurred_at.astimezone(timezone(timedelta(seconds=offset)))
            found[episode_id] = EpisodeRef(episode_id, stream_id, audience_id, Scope(scope), local, *rest)
        missing = [episode_id for episode_id in ids if episode_id not in found]
        return cls(found, set(await connection.fetchval(SQL["erased"], caller.tenant.id, missing) if missing else ()))

    def __getitem__(self, episode_id: UUID) -> EpisodeRef:
        if episode_id in self.erased:
            raise Erased(f"The episode {episode_id} has been erased, so nothing can rest on it.")
        if episode_id not in self.found:
            raise NotFound(f"No episode has the id {episode_id}.")
        return self.found[episode_id]

    @property
    def streams(self) -> set[UUID]:
        return {ref.stream_id for ref in self.found.values()}
