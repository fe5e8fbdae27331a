"""A request to write an episode, checked."""

from collections.abc import Sequence
from uuid import UUID

from msgspec import Struct

from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.episodes.details import Details
from remnant_core.episodes.payloads import Written
from remnant_core.episodes.requests import Message, NewEpisode, Priority
from remnant_core.episodes.transcript import message_text, transcribe
from remnant_core.errors import Invalid, TooLarge
from remnant_core.fields import check_metadata
from remnant_core.log.repeats import repeat_key
from remnant_core.scopes import Address
from remnant_core.text.clean import tidy


class Draft(Struct, frozen=True):
    request: NewEpisode
    address: Address
    stream_id: UUID
    key: UUID | None  # stands for the idempotency key
    messages: list[Message]
    message_keys: list[UUID | None]  # stand for the messages' ids

    @property
    def bulk(self) -> bool:
        return self.request.priority is Priority.BULK

    def payload(self, messages: Sequence[Message]) -> Written:
        request = self.request
        transcript = transcribe(messages, request.speaker or None)
        return Written(
            address=self.address,
            scope=request.scope,
            role=transcript.role,
            speaker=transcript.speaker,
            content=transcript.content,
            parts=transcript.parts,
            occurred_at=request.occurred_at,
            outcome=request.outcome,
            extract=request.extract,
            metadata=request.metadata,
            details=Details(
                kind=request.kind,
                title=request.title,
                tags=tuple(request.tags),
                source=request.source,
                files_changed=tuple(request.files_changed),
                commands_run=tuple(request.commands_run),
                memories_used=tuple(request.memories_used),
            ).trimmed(),
        )


def draft_episode(caller: Caller, request: NewEpisode) -> Draft:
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
    stream_id = caller.tenant.stream_id(address, request.scope)

    def key(kind: str, name: str | None) -> UUID | None:
        return None if name is None else repeat_key(caller.tenant, stream_id, kind, name)

    message_keys = [key("message", message.id) for message in messages]
    return Draft(request, address, stream_id, key("episode key", request.idempotency_key), messages, message_keys)
