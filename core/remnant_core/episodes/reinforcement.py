"""The memories that a task used: check them when it is written, and reinforce them if it succeeded."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Self
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.episodes.model import Outcome
from remnant_core.episodes.payloads import Written
from remnant_core.errors import NotFound
from remnant_core.facts.book import FactBook
from remnant_core.facts.read import FactRow, load_rows
from remnant_core.facts.statements import Action, Filed, Mark
from remnant_core.log.append import Appender
from remnant_core.log.events import Event
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class UsedMemories(Struct, frozen=True):
    facts: dict[UUID, FactRow] = {}  # those that the caller may reinforce
    known: set[UUID] = set()

    @classmethod
    async def load(cls, connection: Connection, caller: Caller, ids: Collection[UUID]) -> Self:
        if not ids:
            return cls()
        facts = await load_rows(connection, ids, caller)
        others = await connection.fetchval(SQL["known"], *caller.sight, [key for key in ids if key not in facts])
        # A key that is bound to a user may lean on a shared fact, but changes nothing that others read.
        own = {key: row for key, row in facts.items() if caller.user_id is None or row.fact.scope.personal}
        return cls(own, {*facts, *others})

    def check(self, ids: Iterable[UUID]) -> None:
        for memory_id in ids:
            if memory_id not in self.known:
                raise NotFound(f"The field memories_used names {memory_id}, and no episode or fact has that id.")

    async def reinforce(self, appender: Appender, writes: Sequence[tuple[Event, Written]]) -> None:
        """The appender must hold the facts' streams. An episode needs no event: see `last_successes`."""
        book = FactBook(appender)
        await book.open(row.slot_id for row in self.facts.values())
        for event, written in writes:
            if written.outcome is not Outcome.SUCCESS:
                continue
            at = min(written.occurred_at or event.recorded_at, event.recorded_at)
            rows = (self.facts[key] for key in written.details.memories_used if key in self.facts)
            for row in {row.fact.semantic_id: row for row in rows}.values():
                filed = Filed(row.fact.impersonal(row.fact.scope), row.fact.scope, row.slot_id)
                book.add(Mark(filed, row.fact.semantic_id, Action.REINFORCE, episode_id=event.event_id, at=at))
        await book.save()


async def last_successes(database: Database, episode_ids: Iterable[UUID], until: datetime) -> dict[UUID, datetime]:
    """When each episode was last used by a task that succeeded. Its decay runs from there."""
    return {row[0]: row[1] for row in await database.fetch(SQL["last_successes"], list(episode_ids), until)}
