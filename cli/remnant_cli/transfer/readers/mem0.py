"""What mem0's `get_all` returns, saved as JSON. Its memories are statements already, so they become facts."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from remnant_cli.transfer.filing import Filing, as_id, digest
from remnant_cli.transfer.findings import Finding, Item, attempt
from remnant_cli.transfer.json_values import Value, read_values
from remnant_cli.transfer.text import TextFile
from remnant_core import limits
from remnant_core.errors import Invalid

_KEPT = ("categories", "actor_id", "role", "attributed_to", "app_id", "created_at")


class Mem0:
    name = "mem0 memories"

    def __init__(self, filing: Filing, file: TextFile) -> None:
        self._filing, self._file = filing, file

    def recognises(self, value: Any) -> bool:
        return isinstance(value, dict) and ("memory" in value or {"source", "relationship"} <= value.keys())

    def read(self, place: str, value: Any) -> Iterator[Finding]:
        return attempt(place, self._memory if "memory" in value else self._relation, _snake_case(value))

    def _owner(self, memory: dict[str, Any]) -> dict[str, str]:
        return self._filing.owner(memory.get("agent_id"), memory.get("user_id"))

    @cached_property
    def _owners(self) -> list[dict[str, str]]:
        """Of the memories, which may come after the relations. Two are enough to tell that there are several."""
        owners: list[dict[str, str]] = []
        for entry in read_values(self._file):
            value = entry.value if isinstance(entry, Value) and isinstance(entry.value, dict) else {}
            if "memory" in value and (owner := self._owner(_snake_case(value))) not in owners:
                owners.append(owner)
            if len(owners) > 1:
                break
        return owners or [self._filing.owner()]

    def _memory(self, value: dict[str, Any]) -> Iterator[Item]:
        text, own = value["memory"], value.get("metadata") or {}
        if not isinstance(text, str) or not isinstance(own, dict):
            raise Invalid("The field memory must be a string, and metadata an object.")
        if not text.strip():
            return
        kept = {"id": value.get("id"), **{name: value.get(name) for name in _KEPT}}
        metadata = own | {"mem0": {name: entry for name, entry in kept.items() if entry}}
        fields = {**self._owner(value), "session_id": as_id(value.get("run_id")), "metadata": metadata}
        # mem0 rewrites a memory in place, so these words are known to hold only since the last change.
        dates = self._filing.dates
        since = dates.read(value.get("updated_at")) or dates.read(value.get("created_at"))
        key = digest("mem0", value.get("id"), text.strip())
        if len(text) > limits.FACT_CHARS:  # stored as it was said, and no statement
            yield self._filing.episode(key, since, fields | {"content": text})
            return
        times = {"valid_from": since, "expires_at": dates.read(value.get("expiration_date"))}
        yield self._filing.fact(
            key, fields | {"fact": text} | {name: at.isoformat() for name, at in times.items() if at}
        )

    def _relation(self, value: dict[str, Any]) -> Iterator[Item]:
        """An edge of mem0's graph names no owner. It came with the memories of the one who was asked for."""
        if len(self._owners) > 1:
            raise Invalid("This relation names no owner, and the memories have several. Give --agent and --user.")
        words: list[Any] = [value["source"], value["relationship"], value.get("target") or value.get("destination")]
        if not all(isinstance(word, str) and word.strip() for word in words):
            raise Invalid("A relation needs a source, a relationship and a target.")
        slot = dict(zip(("subject", "predicate", "object"), words, strict=True))
        fields = {"fact": " ".join(words).replace("_", " "), "fact_type": "relationship", **slot}
        yield self._filing.fact(digest("mem0", *words), self._owners[0] | fields)


def _snake_case(value: dict[str, Any]) -> dict[str, Any]:
    """mem0's JavaScript library writes `userId`."""
    return {re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower(): entry for name, entry in value.items()}
