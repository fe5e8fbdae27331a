"""Messages in OpenAI's shape: singly, as a list, or as the `messages` of a conversation or a logged request."""

from collections.abc import Iterator
from typing import Any

from remnant_cli.transfer.fields import field_of, sort_fields
from remnant_cli.transfer.filing import Filing, digest
from remnant_cli.transfer.findings import Finding, attempt
from remnant_cli.transfer.turns import Turns


class OpenAiMessages:
    name = "a message log"

    def __init__(self, filing: Filing) -> None:
        self._filing, self._loose = filing, Turns(filing)

    def recognises(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return isinstance(value, list)
        fields = {found[0] for name in value if (found := field_of(name))}
        return (
            isinstance(sort_fields(value)[0].get("messages"), list)
            or ("role" in fields and not fields.isdisjoint(("content", "tool_calls", "function_call", "refusal")))
            or {"speaker", "content"} <= fields
        )

    def read(self, place: str, value: Any) -> Iterator[Finding]:
        shared, _ = sort_fields(value) if isinstance(value, dict) else ({"messages": value}, {})
        if not isinstance(messages := shared.get("messages"), list):
            yield from attempt(place, self._loose.read, value)
            return
        # A conversation with no name is known by how it begins, so that it is the same one when it has grown.
        session = shared.get("session_id") or shared.get("id") or f"chat-{digest(_opening(messages))[:12]}"
        kept = ("agent_id", "user_id", "when", "date", "time", "metadata")
        turns = Turns(self._filing, {name: shared[name] for name in kept if name in shared} | {"session_id": session})
        for number, message in enumerate(messages, 1):
            yield from attempt(f"{place}, message {number}", turns.read, message)


def _opening(messages: list[Any]) -> list[object]:
    """The contents up to the first reply."""
    opening = []
    for message in messages:
        fields = sort_fields(message)[0] if isinstance(message, dict) else {}
        opening.append(fields.get("content"))
        if str(fields.get("role")).casefold() == "assistant":
            break
    return opening
