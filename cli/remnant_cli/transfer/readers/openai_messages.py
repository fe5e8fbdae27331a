"""Messages in OpenAI's shape: singly, as a list, or as the `messages` of a conversation or a logged request."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from remnant_cli.transfer.fields import fields_in, sort_fields
from remnant_cli.transfer.filing import Filing, as_id, digest
from remnant_cli.transfer.findings import Finding, attempt
from remnant_cli.transfer.turns import Turns, is_message


class OpenAiMessages:
    name = "a message log"

    def __init__(self, filing: Filing) -> None:
        self._filing, self._loose = filing, Turns(filing)

    def recognises(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return isinstance(value, list)
        has_author = not fields_in(value).isdisjoint(("role", "speaker"))
        return isinstance(_conversation(value).get("messages"), list) or (has_author and is_message(value))

    def read(self, place: str, value: Any) -> Iterator[Finding]:
        shared = _conversation(value) if isinstance(value, dict) else {"messages": value}
        if not isinstance(messages := shared.get("messages"), list):
            yield from attempt(place, self._loose.read, value)
            return
        name = as_id(shared.get("session_id") or shared.get("id"))
        said = [_said(message) for message in messages]
        start = digest(name, *self._filing.owner(shared.get("agent_id"), shared.get("user_id")).values())
        *prefixes, whole = accumulate(said, lambda before, pair: digest(before, *pair), initial=start)
        # A log of requests repeats the conversation so far on each line. Only what a line adds is new.
        earlier = ((length, self._filing.session_of_chat(prefixes[length])) for length in range(len(said) - 1, 0, -1))
        repeated, session = next((found for found in earlier if found[1]), (0, None))
        # A conversation with no name is known by how it begins, so that it is the same one when it has grown.
        session = name or session or f"chat-{digest(*_opening(said))[:12]}"
        self._filing.note_chat(whole, session)
        kept = ("agent_id", "user_id", "when", "date", "time", "metadata")
        turns = Turns(self._filing, {key: shared[key] for key in kept if key in shared} | {"session_id": session})
        for number, message in enumerate(messages, 1):
            findings = list(attempt(f"{place}, message {number}", turns.read, message))
            if number > repeated:
                yield from findings


def _conversation(value: dict[str, Any]) -> dict[str, Any]:
    """A logged call may have its messages under `request`, and its reply under `response`."""
    request = value.get("request")
    fields, _ = sort_fields(request | value if isinstance(request, dict) else value)
    if isinstance(fields.get("messages"), list):
        match value.get("response", value):
            case {"choices": [{"message": reply}, *_]}:
                fields["messages"] = [*fields["messages"], reply]
    return fields


def _said(message: object) -> tuple[str, object]:
    fields = sort_fields(message)[0] if isinstance(message, dict) else {}
    return str(fields.get("role", fields.get("speaker"))).casefold(), fields.get("content")


def _opening(said: list[tuple[str, object]]) -> Iterator[object]:
    """The contents up to the first reply."""
    for role, content in said:
        yield content
        if role == "assistant":
            return
