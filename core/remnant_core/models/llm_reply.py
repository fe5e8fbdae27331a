"""Find the answer in what a model wrote: bare JSON, or JSON among prose, fences and think blocks."""

import json
import re
from typing import Any

from remnant_core.errors import RemnantError
from remnant_core.text.clean import clean

_DECODER = json.JSONDecoder(strict=False)  # models put raw line ends in strings
_LANDMARK = re.compile(r"<(/?)(?:think|thinking|reasoning)>|\[(/?)THINK\]|\{(?=\s*\")")
_OPENS_LINE = re.compile(r"(?:\A|\n|>|```\w*)[ \t]*\Z")


class Unreadable(RemnantError):
    """The model answered, but not in a form that can be used. That is a failure, never an empty answer."""

    code = "llm_unreadable"


class TooLong(Unreadable):
    """The prompt or the reply passed the model's limit. Less input may fit."""


def find_answer(text: str, key: str) -> dict[str, Any]:
    """The last JSON object that has `key`, outside any think block. One on a line of its own beats one in prose."""
    found: list[tuple[bool, dict[str, Any]]] = []
    thinking, at = False, 0
    while landmark := _LANDMARK.search(text, at):
        start, at = landmark.span()
        if landmark[0] != "{":
            thinking = not (landmark[1] or landmark[2])
            found.clear()  # some chat templates open the block themselves, so a closing tag may come alone
            continue
        try:
            value, at = _DECODER.raw_decode(text, start)
            value = _cleaned(value)
        except (ValueError, RecursionError):
            if text[start + 1 : start + 100].lstrip().startswith(f'"{key}"'):
                found.clear()  # the answer is broken, and what came before it was a draft
            continue
        if key in value:
            found.append((bool(_OPENS_LINE.search(text[max(0, start - 40) : start])), value))
    if thinking or not found:
        raise Unreadable(f"The LLM's reply holds no JSON object with '{key}'. If that lasts, try another model.")
    return ([answer for opens_line, answer in found if opens_line] or [found[-1][1]])[-1]


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    if isinstance(value, dict):
        return {clean(name): _cleaned(item) for name, item in value.items()}
    return value
