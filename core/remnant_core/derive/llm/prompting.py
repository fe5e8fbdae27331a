"""Put a prompt together: its instructions from `prompts/`, its data as JSON, and the schema of its answer."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from msgspec import json

from remnant_core.derive.llm import vocabulary
from remnant_core.derive.llm.answers import SCHEMAS
from remnant_core.facts.model import Origin
from remnant_core.models.llm_dialect import Prompt

# Stamped on all that the model says. Raise it when a prompt, a schema or a check changes.
POLICY = "llm-1"


def origin_of(model: str) -> Origin:
    return Origin(model=model, policy=POLICY)


def prompt(name: str, **data: list[dict[str, Any]]) -> Prompt:
    given = {
        field: [{key: value for key, value in item.items() if value} for item in items] for field, items in data.items()
    }
    # Servers paste messages into a template, where "<|im_end|>" in a user's text would end the message.
    return Prompt(name, _instructions(name), json.encode(given).decode().replace("<|", "\\u003c|"), SCHEMAS[name])


@cache
def _instructions(name: str) -> str:
    choices = {
        "intents": vocabulary.INTENTS,
        "domains": vocabulary.DOMAINS,
        "emotions": vocabulary.EMOTIONS,
        "predicates": vocabulary.PREDICATES,
        "types": vocabulary.FACT_TYPES,
        "work_types": vocabulary.WORK_TYPES,
    }
    template = Template((Path(__file__).with_name("prompts") / f"{name}.txt").read_text(encoding="utf-8"))
    return template.substitute({field: ", ".join(words) for field, words in choices.items()})
