"""An attribute's slot and value: when two wordings name one attribute, and what can be its value."""

import re

from msgspec.structs import replace

from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.phrases import bare, canonical, has_figure, is_clock, is_name, is_vague
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, lows
from remnant_core.text.dates import Lean

_SAME = {
    **dict.fromkeys(("email address", "e-mail", "e-mail address", "mail"), "email"),
    **dict.fromkeys(
        ("number", "phone number", "mobile", "mobile number", "cell", "cell number", "cell phone number"), "phone"
    ),
    **dict.fromkeys(("home address", "mailing address", "postal address"), "address"),
    **dict.fromkeys(("pay", "base salary", "income"), "salary"),
    "time zone": "timezone",
    "surname": "last name",
    "due": "deadline",
    "stand-up": "standup",
    "pb": "personal best",
    "full name": "name",
    "first name": "name",
    "preferred name": "goes_by",
    "nickname": "goes_by",
}
_SPELLINGS = {
    "favourite": "favorite",
    "fave": "favorite",
    "fav": "favorite",
    "colour": "color",
    "film": "movie",
    "wi-fi": "wifi",
}
_PERIODS = KNOWN["periods"]


def is_value(thing: Referent, preposition: str, value: Tokens) -> bool:
    if _is_weekly(value):
        return True
    if is_vague(value) or len(value) > 8 or lows(value)[0] in ("no", "too", "so"):
        return False
    recurring = value[0].low == "every" and len(value) > 1
    value = bare(value)
    specific = recurring or (
        has_figure(value[:3])
        or is_name(value)
        or value[0].kind is Kind.QUOTE
        or (value[0].capital and value[0].low.endswith("days"))
    )

    if (is_open(thing) and (thing.owned or thing.noun[-1] in ("username", "handle"))) or (
        is_attribute(thing) and thing.noun[-1] in ("branch", "password", "codename")
    ):
        return specific or (not preposition and not value[0].form and value[-1].low not in KNOWN["judgements"])
    return specific and (
        thing.owned
        or is_attribute(thing)
        or _is_path(value)
        or bool(value[0].dates)
        or is_clock(value[0])
        or _is_weekly(value)
    )


def _is_path(value: Tokens) -> bool:
    return len(value) == 1 and value[0].kind is Kind.CODE and "/" in value[0].low


def _is_weekly(value: Tokens) -> bool:
    return (value[0].capital and value[0].low.endswith("days")) or (
        value[0].low == "every" and value[-1].low.endswith("day")
    )


def is_open(thing: Referent) -> bool:
    predicate = slot_of(thing)
    return predicate.startswith(("favorite ", "preferred ", "go-to ")) or thing.noun[-1] in KNOWN["open attributes"]


def is_attribute(thing: Referent) -> bool:
    return bool(thing.noun) and singular(slot_of(thing).split()[-1]) in KNOWN["attributes"] | {"phone", "timezone"}


def recurs(thing: Referent) -> bool:
    return not KNOWN["recurring"].isdisjoint(thing.noun) or thing.noun[-1].endswith("s")


def slot_of(thing: Referent) -> str:
    """ "The deadline for the grant" and "our grant deadline" are one slot."""
    words = [_SPELLINGS.get(word, word) for word in thing.noun if word not in ("the", "my", "our")] or ["thing"]
    for joint in ("for", "of"):
        if joint in words[1:-1]:
            at = words.index(joint)
            words = words[at + 1 :] + words[:at]
    if (
        len(words) > 1
        and words[-1] in ("date", "time", "amount", "payment")
        and words[-2] not in ("response", "screen", "load")
    ):
        words.pop()
    if (
        len(words) > 2
        or words[-1] not in ("budget", "goal", "limit", "target", "meeting", "report", "review", "name")
        or words[0]
        in (
            "project",
            "total",
            "overall",
        )
    ):
        words = [word for word in words[:-1] if word not in _PERIODS] + words[-1:]
    spelt = " ".join(words)
    return _SAME.get(spelt) or re.sub(
        r"\bemail address$", "email", re.sub(r"\b(phone|locker|room|desk) number$", r"\1", spelt)
    )


def aspect_of(preposition: str, value: Tokens) -> str:
    """A meeting's day, hour and room change separately."""
    if (
        value[0].dates
        or (value[0].low.endswith("days") and value[0].capital)
        or (value[0].low == "every" and value[-1].dates)
    ):
        return " date"
    if (is_clock(value[0]) and (preposition == "at" or "m" in value[0].low)) or (
        preposition == "at" and value[0].low.isdigit() and len(value) == 1 and int(value[0].low) <= 12
    ):
        return " time"
    if lows(value)[-1:] == ["old"]:
        return " age"
    return " location" if preposition in ("in", "at") and is_name(value) else ""


def value_key(thing: Referent, value: Tokens) -> str:
    def plain(token: Token) -> Token:
        date = None if recurs(thing) else token.dates.get(Lean.FUTURE)
        text = date.label if date else re.sub(r"[ ,()-]", "", token.text) if token.kind is Kind.NUMBER else token.text
        return replace(token, text=text)

    rate = next((at for at, token in enumerate(value) if at and token.low in ("a", "per")), len(value))
    return canonical([plain(token) for token in value[:rate]])
