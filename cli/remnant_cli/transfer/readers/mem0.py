"""What mem0's `get_all` returns, saved as JSON. Its memories are statements already, so they become facts."""

from collections.abc import Iterator
from typing import Any

from remnant_cli.transfer.filing import Filing, as_id, digest
from remnant_cli.transfer.findings import Finding, Item, attempt
from remnant_core import limits
from remnant_core.errors import Invalid

_KEPT = ("categories", "actor_id", "role", "attributed_to", "app_id", "created_at")


class Mem0:
    name = "mem0 memories"

    def __init__(self, filing: Filing) -> None:
        self._filing = filing
        self._owners: set[tuple[str, ...]] = set()  # the first two are enough to tell whether there is just one

    def recognises(self, value: Any) -> bool:
        return isinstance(value, dict) and ("memory" in value or {"source", "relationship"} <= value.keys())

    def read(self, place: str, value: Any) -> Iterator[Finding]:
        return attempt(place, self._memory if "memory" in value else self._relation, value)

    def _memory(self, value: dict[str, Any]) -> Iterator[Item]:
        text, own = value["memory"], value.get("metadata") or {}
        if not isinstance(text, str) or not isinstance(own, dict):
            raise Invalid("The field memory must be a string, and metadata an object.")
        owner = self._filing.owner(value.get("agent_id"), value.get("user_id"))
        if len(self._owners) < 2:
            self._owners.add(tuple(owner.values()))
        if not text.strip():
            return
        kept = {"id": value.get("id"), **{name: value.get(name) for name in _KEPT}}
        metadata = own | {"mem0": {name: entry for name, entry in kept.items() if entry}}
        fields = {**owner, "session_id": as_id(value.get("run_id")), "metadata": metadata}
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
        yield self._filing.fact(digest("mem0", *words), self._filing.owner(*next(iter(self._owners), ())) | fields)
