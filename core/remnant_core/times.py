"""Read a time as callers write it. The offset is kept, a time without one is UTC, and nothing is guessed."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser

from remnant_core.errors import Invalid

_UNIX = re.compile(r"-?\d{9,}(\.\d+)?")
_PLUS_LOST_IN_A_URL = re.compile(r"(?<=\d:\d\d:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")
_YEARS = range(1000, 9001)
_LONGEST = 64
_ADVICE = "Write it like 2024-03-15T10:00:00Z, 2024-03-15, or in Unix seconds."


def parse_time(value: object) -> datetime:
    try:
        moment = _read(value)
    except (ValueError, OverflowError, OSError):
        raise Invalid(f"is not a time. {_ADVICE}") from None
    if moment.year not in _YEARS or (moment.utcoffset() or timedelta()) % timedelta(minutes=1):
        raise Invalid(f"is outside the years {_YEARS[0]} to {_YEARS[-1]}, or has an odd offset. {_ADVICE}")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read(value: object) -> datetime:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return datetime.fromtimestamp(value, UTC)
    if not isinstance(value, str) or len(value) > _LONGEST:
        raise ValueError
    text = _PLUS_LOST_IN_A_URL.sub(r"\1+", value.strip())
    if _UNIX.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _read_spelt(text)


def _read_spelt(text: str) -> datetime:
    if not re.search(r"\d{4}", text) or re.search(r"(?i)(GMT|UTC) ?[+-]", text):  # readers disagree on that sign
        raise ValueError
    # Two readings with other defaults and another order agree only if the text settles the whole date.
    year_first = bool(re.match(r"\d{4}", text))
    one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_zone)  # noqa: DTZ001
    other = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not year_first, tzinfos=_zone)  # noqa: DTZ001
    if one != other:
        raise Invalid(f"'{text}' is ambiguous or incomplete. {_ADVICE}")
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is None and name is not None:
        raise Invalid(f"has the zone name {name}, which means different things in different places. Give an offset.")
    return offset
