"""ChatGPT's conversations.json. A conversation is a tree of edits and retries; the branch that it shows is read."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from remnant_cli.transfer.filing import Filing, digest
from remnant_cli.transfer.findings import Finding, Unreadable, attempt
from remnant_cli.transfer.turns import Turns

# The app draws names, links and citations from marks between these private-use characters.
_MARK = re.compile("\ue200([^\ue200\ue201]*)\ue201|[\ue200-\ue206]")
FILE_NAME = re.compile(r"conversations(-\d+)?\.json")  # a large export is split


class _Author(Struct):
    role: str


class _Content(Struct):
    content_type: str = "text"
    parts: list[str | dict[str, Any] | None] | None = None


class _Message(Struct):
    author: _Author
    content: _Content | None = None
    create_time: float | str | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(Struct):
    message: _Message | None = None
    parent: str | None = None


class _Conversation(Struct):
    mapping: dict[str, _Node]
    current_node: str | None = None
    title: str | None = None
    create_time: float | str | None = None
    conversation_id: str | None = None
    id: str | None = None


class ChatGpt:
    name = "ChatGPT conversations"

    def __init__(self, filing: Filing) -> None:
        self._filing = filing

    def recognises(self, value: Any) -> bool:
        return isinstance(value, dict) and "mapping" in value

    def read(self, place: str, value: Any) -> Iterator[Finding]:
        try:
            chat = msgspec.convert(value, _Conversation)
        except msgspec.ValidationError as error:
            yield Unreadable(place, f"This conversation is not as ChatGPT writes one: {error}.")
            return
        session = chat.conversation_id or chat.id or f"chat-{digest(chat.title, chat.create_time)[:12]}"
        metadata = {"conversation": chat.title} if chat.title else {}
        turns = Turns(self._filing, {"session_id": session, "when": chat.create_time, "metadata": metadata})
        for number, message in enumerate(filter(_is_shown, _branch(chat)), 1):
            said = {"role": message.author.role, "content": _text(message), "create_time": message.create_time or None}
            yield from attempt(f"{place}, conversation {session}, message {number}", turns.read, said)


def _branch(chat: _Conversation) -> list[_Message]:
    key = chat.current_node
    if key not in chat.mapping:
        parents = {node.parent for node in chat.mapping.values()}
        key = next((name for name in reversed(chat.mapping) if name not in parents), None)
    path: dict[str, _Node] = {}
    while key is not None and key in chat.mapping and key not in path:
        path[key] = chat.mapping[key]
        key = path[key].parent
    return [node.message for node in reversed(path.values()) if node.message]


def _is_shown(message: _Message) -> bool:
    """Not the model's reasoning, its calls to tools, their output, or hidden instructions."""
    return (
        message.author.role.casefold() in ("user", "assistant")
        and (message.recipient or "all").casefold() == "all"
        and not (message.metadata or {}).get("is_visually_hidden_from_conversation")
    )


def _text(message: _Message) -> str:
    parts = (message.content and message.content.parts) or ()
    return _MARK.sub(_words_of, "\n".join(filter(None, map(_part_text, parts))))


def _words_of(mark: re.Match[str]) -> str:
    """A name or a link's title is part of its sentence. A citation is not."""
    match (mark[1] or "").split("\ue202"):
        case ["entity", details, *_]:
            try:
                return str(msgspec.json.decode(details, type=list[Any])[1])
            except (ValueError, IndexError, RecursionError, msgspec.DecodeError):
                return details
        case ["url" | "link_title", title, *_]:
            return title
    return ""


def _part_text(part: str | dict[str, Any] | None) -> str | None:
    if not isinstance(part, dict):
        return part
    if isinstance(spoken := part.get("text"), str):
        return spoken
    return "[image]" if "image" in str(part.get("content_type")) else None
