"""The figures in a phrase, by their shape: money, a clock time, a date, or a number of some unit."""

import re

from remnant_core.derive.rules.grammar.lexicon import WORDS, singular
from remnant_core.derive.rules.grammar.phrases import is_clock
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens

Figures = dict[str, set[str]]

_WEEKDAYS = frozenset(f"{day}days" for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"))
_CURRENCIES = ("euro", "dollar", "quid", "buck", "usd", "eur")
_UNITS = {"kilo": "kg", "lb": "pound", "min": "minute", "hour": "minute", "hr": "minute", "child": "kid", "s": "second"}
_MEASURE = re.compile(r"(?:\d+|one|two|three|four|five|six)-(day|week|month|hour|minute)")
_SUFFIX = re.compile(r"(?<=\d)[a-z%]+$")


def figures(tokens: Tokens, dates_after: tuple[str, ...] | None = None) -> Figures:
    """With `dates_after`, a date counts only after one of those words."""
    found: Figures = {}
    for at, token in enumerate(tokens):
        before = tokens[at - 1].low if at else ""
        if token.dates and dates_after is not None and before not in dates_after:
            continue
        if shape := _shape(token, before, tokens[at + 1] if at + 1 < len(tokens) else None):
            found.setdefault(shape, set()).add(token.low.replace(",", ""))
    return found


def _shape(token: Token, before: str, following: Token | None) -> str:
    low = token.low
    if token.dates or low in _WEEKDAYS or f"{low}s" in _WEEKDAYS:
        return "date"
    if "-" in low and (measure := _MEASURE.fullmatch(low)):
        return _UNITS.get(measure[1], measure[1])
    if token.kind is Kind.CODE:
        return "email" if "@" in low[1:] else "code"
    if low in ("once", "twice"):
        return "time"
    if low in WORDS["ordinals"] and following is not None and following.low in ("floor", "grade", "year", "level"):
        return following.low
    if low == "an" and following is not None and following.low == "hour":
        return "minute"
    unit = singular(following.low) if following is not None and following.plain and following.kind is Kind.WORD else ""
    return _shape_of_number(token, before, unit) if token.kind is Kind.NUMBER else ""


def _shape_of_number(token: Token, before: str, unit: str) -> str:
    low = token.low
    if low[0] in "$€£¥" or unit in _CURRENCIES:
        return "money"
    if (is_clock(token) and ("." not in low or before in ("at", "to", "by") or "m" in low)) or (
        before == "at" and not unit and low.isdecimal() and int(low) <= 12
    ):
        return "clock"
    if sum(char.isdigit() for char in low) >= 7 and "," not in low:
        return "phone"
    unit = suffix.group() if (suffix := _SUFFIX.search(low)) else unit
    return _UNITS.get(unit, unit) or "number"
