"""Turn a request's text or chat messages into one episode's content, and the spans that each role said."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from remnant_core.episodes.model import Part, Role
from remnant_core.episodes.requests import Message
from remnant_core.postgres.database import to_json
from remnant_core.retrieval.block import strip_blocks
from remnant_core.text.clean import tidy


class Transcript(Struct, frozen=True):
    content: str
    parts: tuple[Part, ...]
    role: Role
    speaker: str | None


def message_text(message: Message) -> str:
    pieces = [message.content] if isinstance(message.content, str) else map(_part_text, message.content or ())
    return "\n".join(piece for piece in (*pieces, message.refusal, *_calls(message)) if piece)


def _part_text(part: dict[str, Any] | str) -> str:
    if isinstance(part, str):
        return part
    for field in ("text", "refusal"):
        if isinstance(text := part.get(field), str):
            return text
    # Pictures, sound and files leave a mark, never their bytes.
    kind = str(part.get("type"))
    return next((f"[{name}]" for name in ("image", "audio", "file") if name in kind), "[attachment]")


def _calls(message: Message) -> Iterator[str]:
    for call in (*(message.tool_calls or ()), message.function_call):
        if call:
            detail = next((call[key] for key in ("function", "custom") if isinstance(call.get(key), dict)), call)
            arguments = next((detail[key] for key in ("arguments", "input", "args") if key in detail), "")
            spelt = arguments if isinstance(arguments, str) else to_json(arguments)
            yield f"[calls {detail.get('name', 'a tool')}({spelt})]"


def transcribe(messages: Sequence[Message], speaker: str | None) -> Transcript:
    """One message is kept as it is; several become labelled lines. `speaker` names a user message that has no name."""
    said = [
        (message.role, message.name or (speaker if message.role is Role.USER or len(messages) == 1 else None), text)
        for message in messages
        if (text := strip_blocks(tidy(message_text(message)))).strip()
    ]
    if not said:
        # Nothing but an echo of our own prompt. The write succeeds, and there is nothing to remember.
        return Transcript("", (), messages[0].role, speaker)
    lines, parts, offset = [], [], 0
    for role, name, text in said:
        label = "" if len(said) == 1 else f"{role} ({name}): " if name else f"{role}: "
        parts.append(Part(role, name, offset + len(label), offset + len(label) + len(text)))
        lines.append(label + text)
        offset = parts[-1].end + 1
    lead = min(parts, key=lambda part: list(Role).index(part.role))
    return Transcript("\n".join(lines), tuple(parts), lead.role, lead.speaker)
