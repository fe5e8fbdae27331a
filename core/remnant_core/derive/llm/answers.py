"""The form of the model's answers: schemas for servers that take one, and lenient types for reading any server's."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from remnant_core.derive.llm import vocabulary
from remnant_core.facts.model import Cardinality
from remnant_core.models.llm_reply import Unreadable
from remnant_core.models.llm_usage import Usage

Item = TypeVar("Item")


class SaidParse(Struct, frozen=True):
    id: str
    intent: str = ""
    entities: list[str] = []
    domain: str = ""
    emotion: str = ""
    importance: float = 0.5


class SaidQuote(Struct, frozen=True):
    quote: str
    message: str = ""


class SaidFact(Struct, frozen=True):
    fact: str
    id: str = ""
    evidence: list[SaidQuote] = []
    subject: str = ""
    predicate: str = ""
    object: str | int | float = ""
    cardinality: str = ""
    type: str = ""
    when: str = ""
    since: str = ""
    until: str = ""
    importance: float = 0.5
    repeats: str = ""
    replaces: list[str] = []


class SaidRetraction(Struct, frozen=True):
    known_fact: str
    evidence: list[SaidQuote] = []


class SaidSummary(Struct, frozen=True):
    fact: str
    labels: list[str] = field(name="from")


def read_items(answer: dict[str, Any], key: str, kind: type[Item], usage: Usage) -> list[Item]:
    """A malformed item among good ones is counted as rejected. With no good one, the reply is a failure."""
    items = answer.get(key) or []
    good = []
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            with suppress(msgspec.ValidationError):
                given = {name: value for name, value in item.items() if value is not None}
                good.append(msgspec.convert(given, kind, strict=False))
    if items and not good:
        raise Unreadable(f"The LLM's '{key}' are not in the form that was asked for. If that lasts, try another model.")
    usage.rejected += len(items) - len(good)
    return good


def share(number: float) -> float:
    return number if 0 <= number <= 1 else 0.5


def _object(**fields: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's strict mode wants every field required, and no other allowed."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _choice(words: Iterable[str]) -> dict[str, Any]:
    return {"type": "string", "enum": [str(word) for word in words]}


_TEXT = {"type": "string"}
_TEXT_OR_NULL = {"type": ["string", "null"]}
_NUMBER = {"type": "number"}
# The evidence comes before the fact, so that the model writes it with its quote in view.
_EVIDENCE = _list(_object(message=_TEXT, quote=_TEXT))
_PARSE = _object(
    id=_TEXT,
    intent=_choice(vocabulary.INTENTS),
    entities=_list(_TEXT),
    domain=_choice(vocabulary.DOMAINS),
    emotion=_choice(vocabulary.EMOTIONS),
    importance=_NUMBER,
)
_FACT = _object(
    id=_TEXT,
    evidence=_EVIDENCE,
    fact=_TEXT,
    subject=_TEXT,
    predicate=_TEXT,
    object=_TEXT,
    cardinality=_choice(Cardinality),
    type=_choice(vocabulary.FACT_TYPES),
    when=_TEXT_OR_NULL,
    since=_TEXT_OR_NULL,
    until=_TEXT_OR_NULL,
    importance=_NUMBER,
    repeats=_TEXT_OR_NULL,
    replaces=_list(_TEXT),
)
SCHEMAS = {
    "parse": _object(episodes=_list(_PARSE)),
    "facts": _object(facts=_list(_FACT), retractions=_list(_object(evidence=_EVIDENCE, known_fact=_TEXT))),
    "summary": _object(summaries=_list(_object(**{"from": _list(_TEXT), "fact": _TEXT}))),
}
