"""The write path. It touches Postgres alone: no model, no Qdrant, no Neo4j, no Redis."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.drafts import Draft, draft_episode
from remnant_core.episodes.model import Outcome, Role
from remnant_core.episodes.payloads import Written
from remnant_core.episodes.projection import project_written
from remnant_core.episodes.quick import write_quickly
from remnant_core.episodes.reinforcement import UsedMemories
from remnant_core.episodes.requests import Message, NewEpisode
from remnant_core.errors import RemnantError, each
from remnant_core.facts.read import load_rows
from remnant_core.log.append import Appender
from remnant_core.log.events import Event, EventData, EventType, new_id
from remnant_core.log.repeats import FirstWrite, Repeats
from remnant_core.postgres.database import Database


class Receipt(Struct, kw_only=True, frozen=True):
    episode_id: UUID
    agent_id: str
    created_at: datetime
    status: str = "written"
    position: int


class Receipts(Struct, frozen=True):
    episodes: list[Receipt]


# The receipt and whether the write was new; or its refusal; or None, if it was passed over.
Answer = tuple[Receipt, bool] | RemnantError | None


async def write_episodes(
    database: Database, caller: Caller, requests: Sequence[NewEpisode]
) -> tuple[list[Receipt], bool]:
    """All or none. Also says whether anything was new, and not a repeat."""
    drafts = each(requests, lambda request: draft_episode(caller, request))
    if len(drafts) == 1 and (first := await write_quickly(database, caller.tenant, drafts[0])):
        return [_receipt(drafts[0], first)], True
    async with database.transaction() as connection:
        appender = Appender(connection, caller.tenant)
        used = await _lock(appender, caller, drafts)
        writer = _Writer(appender, used)
        await writer.prepare(drafts)
        receipts = each(drafts, writer.write)
        await writer.save()
    return receipts, bool(writer.written)


async def write_side_by_side(database: Database, tenant: Tenant, drafts: Sequence[Draft]) -> list[Answer]:
    """Separate callers' writes, which name no used memories, in one transaction. No stream holds up another."""
    answers: list[Answer] = []
    streams = {draft.stream_id for draft in drafts}
    async with database.transaction(patient=len(streams) == 1) as connection:
        appender = Appender(connection, tenant)
        await appender.lock(streams, only_free=len(streams) > 1)
        writer = _Writer(appender, UsedMemories())
        await writer.prepare(drafts)
        for draft in drafts:
            before = len(writer.written)
            try:
                held = appender.holds([draft.stream_id])
                answers.append((writer.write(draft), len(writer.written) > before) if held else None)
            except RemnantError as error:
                answers.append(error)
        await writer.save()
    return answers


async def _lock(appender: Appender, caller: Caller, drafts: Sequence[Draft]) -> UsedMemories:
    """Lock the episodes' streams, and those of the facts that they will reinforce."""
    named = {key for draft in drafts for key in draft.request.memories_used}
    proven = {
        key for draft in drafts if draft.request.outcome is Outcome.SUCCESS for key in draft.request.memories_used
    }
    used = await UsedMemories.load(appender.connection, caller, named)
    proven &= used.facts.keys()
    await appender.lock([*(draft.stream_id for draft in drafts), *(used.facts[key].stream_id for key in proven)])
    # Erasure takes the same locks, so the facts found now stay until this commits.
    return UsedMemories(await load_rows(appender.connection, proven), used.known)


def _receipt(draft: Draft, first: FirstWrite) -> Receipt:
    agent_id = draft.address.agent_id
    return Receipt(episode_id=first.event_id, agent_id=agent_id, created_at=first.recorded_at, position=first.position)


class _Writer:
    def __init__(self, appender: Appender, used: UsedMemories) -> None:
        self._appender = appender
        self._used = used
        self._repeats = Repeats(appender)
        self.written: list[tuple[Event, Written]] = []

    async def prepare(self, drafts: Sequence[Draft]) -> None:
        await self._repeats.load(key for draft in drafts for key in (draft.key, *draft.message_keys) if key)

    async def save(self) -> None:
        await self._appender.save()
        await self._repeats.save()
        await project_written(self._appender.connection, self._appender.tenant, self.written)
        await self._used.reinforce(self._appender, self.written)

    def write(self, draft: Draft) -> Receipt:
        """If it raises, it has added nothing."""
        first = None if draft.key is None else self._repeats.find(draft.key, draft.request)
        if first is None:
            self._used.check(draft.request.memories_used)
            first = self._write_unseen(draft)
            if draft.key is not None:
                self._repeats.remember(draft.key, first, draft.request)
        return _receipt(draft, first)

    def _write_unseen(self, draft: Draft) -> FirstWrite:
        unseen: list[Message] = []
        keys: set[UUID | None] = set()
        seen = None
        for message, key in zip(draft.messages, draft.message_keys, strict=True):
            if key is not None and (earlier := self._repeats.find(key)):
                seen = earlier
            elif key is None or key not in keys:
                unseen.append(message)
                keys.add(key)
        # A client that resends its history resends its system prompt too, which seldom has an id.
        if seen is not None and all(message.role is Role.SYSTEM and message.id is None for message in unseen):
            return seen.unless_erased()
        episode_id, written = new_id(), draft.payload(unseen)
        data = EventData(items=(episode_id,))
        event = self._appender.add(
            draft.stream_id, EventType.EPISODE_WRITTEN, data, written, event_id=episode_id, bulk=draft.bulk
        )
        self.written.append((event, written))
        for key in filter(None, keys):
            self._repeats.remember(key, FirstWrite.of(event))
        return FirstWrite.of(event)
