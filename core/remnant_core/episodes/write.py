"""The write path. It touches Postgres alone: no model, no Qdrant, no Neo4j, no Redis."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.episodes.model import Role
from remnant_core.episodes.payloads import Written
from remnant_core.episodes.projection import project_written
from remnant_core.episodes.requests import Message, NewEpisode, Priority
from remnant_core.episodes.transcript import message_text, transcribe
from remnant_core.errors import Invalid, TooLarge, each
from remnant_core.fields import check_metadata
from remnant_core.log.append import Appender, appending
from remnant_core.log.events import Event, EventData, EventType, new_id
from remnant_core.log.repeats import FirstWrite, Repeats
from remnant_core.postgres.database import Database
from remnant_core.scopes import Address
from remnant_core.text.clean import tidy


class Receipt(Struct, kw_only=True, frozen=True):
    episode_id: UUID
    agent_id: str
    created_at: datetime
    status: str = "written"
    position: int


class Receipts(Struct, frozen=True):
    episodes: list[Receipt]


class _Draft(Struct, frozen=True):
    request: NewEpisode
    address: Address
    stream_id: UUID
    messages: list[Message]


async def write_episodes(
    database: Database, caller: Caller, requests: Sequence[NewEpisode]
) -> tuple[list[Receipt], bool]:
    """All or none. Also says whether anything was new, and not a repeat."""
    drafts = each(requests, lambda request: _check(caller, request))
    async with appending(database, caller.tenant, (draft.stream_id for draft in drafts)) as appender:
        writer = _Writer(appender)
        await writer.repeats.load(key for draft in drafts for key in writer.keys(draft))
        receipts = each(drafts, writer.write)
        await appender.save()
        await writer.repeats.save()
        await project_written(appender.connection, caller.tenant, writer.written)
    return receipts, bool(writer.written)


def _check(caller: Caller, request: NewEpisode) -> _Draft:
    address = caller.address(request)
    caller.check_write(request.scope)
    if request.content is None and request.messages is None:
        raise Invalid("The field content is required, or else messages.")
    if request.content is not None and request.messages is not None:
        raise Invalid("Give either content or messages, and not both.")
    if request.priority is Priority.BULK and request.occurred_at is None:
        raise Invalid("A bulk episode needs occurred_at, because it is not happening now.")
    check_metadata(request.metadata)
    messages = request.messages or [Message(role=request.role, content=request.content)]
    text = "".join(map(message_text, messages))
    if not tidy(text).strip():
        raise Invalid("The content is blank." if request.messages is None else "The messages hold no text.")
    if len(text.encode()) > limits.CONTENT_BYTES:
        raise TooLarge(
            f"The content is over the limit of {limits.CONTENT_BYTES} bytes. Split it into several episodes."
        )
    return _Draft(request, address, caller.tenant.stream_id(address, request.scope), messages)


class _Writer:
    def __init__(self, appender: Appender) -> None:
        self._appender = appender
        self.repeats = Repeats(appender)
        self.written: list[tuple[Event, Written]] = []

    def keys(self, draft: _Draft) -> list[UUID]:
        keys = [self._idempotency_key(draft), *(self._message_key(draft, message) for message in draft.messages)]
        return [key for key in keys if key is not None]

    def write(self, draft: _Draft) -> Receipt:
        key = self._idempotency_key(draft)
        first = None if key is None else self.repeats.find(key, draft.request)
        if first is None:
            first = self._write_unseen(draft)
            if key is not None:
                self.repeats.remember(key, first, draft.request)
        agent_id = draft.address.agent_id
        return Receipt(
            episode_id=first.event_id, agent_id=agent_id, created_at=first.recorded_at, position=first.position
        )

    def _write_unseen(self, draft: _Draft) -> FirstWrite:
        unseen: list[Message] = []
        keys: set[UUID | None] = set()
        seen = None
        for message in draft.messages:
            key = self._message_key(draft, message)
            if key is not None and (earlier := self.repeats.find(key)):
                seen = earlier
            elif key is None or key not in keys:
                unseen.append(message)
                keys.add(key)
        # A client that resends its history resends its system prompt too, which seldom has an id.
        if seen is not None and all(message.role is Role.SYSTEM and message.id is None for message in unseen):
            return seen.unless_erased()
        first = FirstWrite.of(self._append(draft, unseen))
        for key in keys:
            if key is not None:
                self.repeats.remember(key, first)
        return first

    def _append(self, draft: _Draft, messages: list[Message]) -> Event:
        request = draft.request
        transcript = transcribe(messages, request.speaker or None)
        written = Written(
            address=draft.address,
            scope=request.scope,
            role=transcript.role,
            speaker=transcript.speaker,
            content=transcript.content,
            parts=transcript.parts,
            occurred_at=request.occurred_at or self._appender.now(draft.stream_id),
            outcome=request.outcome,
            extract=request.extract,
            metadata=request.metadata,
        )
        episode_id = new_id()
        event = self._appender.add(
            draft.stream_id,
            EventType.EPISODE_WRITTEN,
            EventData(items=(episode_id,)),
            written,
            event_id=episode_id,
            bulk=request.priority is Priority.BULK,
        )
        self.written.append((event, written))
        return event

    def _idempotency_key(self, draft: _Draft) -> UUID | None:
        name = draft.request.idempotency_key
        return None if name is None else self.repeats.key(draft.stream_id, "episode key", name)

    def _message_key(self, draft: _Draft, message: Message) -> UUID | None:
        return None if message.id is None else self.repeats.key(draft.stream_id, "message", message.id)
