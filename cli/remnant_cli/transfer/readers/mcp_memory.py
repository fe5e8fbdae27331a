"""The reference MCP memory server's file, or what its `read_graph` gives: entities and relations, as facts."""

from collections.abc import Iterator
from typing import Any

import msgspec

from remnant_api.reading import read_value
from remnant_cli.transfer.filing import Filing, digest
from remnant_cli.transfer.findings import Finding, attempt
from remnant_core.errors import Invalid
from remnant_core.facts.requests import NewFact
from remnant_core.knowledge.shapes import Entity, Link, Place
from remnant_core.knowledge.wording import entity_facts, link_fact, observation_fact


class McpMemory:
    name = "an MCP knowledge graph"

    def __init__(self, filing: Filing) -> None:
        self._filing = filing

    def recognises(self, value: Any) -> bool:
        return isinstance(value, dict) and (
            "entityType" in value or "relationType" in value or value.get("type") in ("entity", "relation")
        )

    def read(self, place: str, value: Any) -> Iterator[Finding]:
        return attempt(place, self._facts, value)

    def _facts(self, value: dict[str, Any]) -> Iterator[NewFact]:
        for fact in _worded(read_value(dict(self._filing.owner()), Place), value):
            key = digest(fact.metadata, fact.subject, fact.predicate, fact.object)
            yield self._filing.fact(key, msgspec.to_builtins(fact))


def _worded(place: Place, value: dict[str, Any]) -> Iterator[NewFact]:
    def pick(*names: str) -> dict[str, Any]:
        return {name: value[name] for name in names if name in value}  # forks of the server add fields of their own

    if "relationType" in value or value.get("type") == "relation":
        yield link_fact(place, read_value(pick("from", "to", "relationType"), Link))
        return
    # Apart from the entity, since a file may hold more of them than one request may.
    observations = value.get("observations") or []
    if not isinstance(observations, list) or not all(isinstance(text, str) for text in observations):
        raise Invalid("The field observations must be a list of strings.")
    (entity,) = entity_facts(place, read_value(pick("name", "entityType"), Entity))
    yield entity
    yield from (observation_fact(place, entity.subject or "", text) for text in observations if text.strip())
