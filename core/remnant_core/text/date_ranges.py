"""The words around a query's dates that make a range of them: "before June", "between March and May 2024"."""

import re
from datetime import datetime, timedelta

from msgspec.structs import replace

from remnant_core.text.dates import DateMention, find_dates
from remnant_core.text.periods import Grain

# "The week before 3 May" is near that date, and not all the time before it.
_OPEN = re.compile(
    r"(?P<near>(?:day|night|week|weekend|month|year|just|right|shortly|soon)s? )?"
    r"\b(?:(?P<before>before|prior to)|(?P<after>after)|since) $",
    re.IGNORECASE,
)
_PAIR = re.compile(r"\b(?:between \0 and |from \0 (?:to|until|till|through) )$", re.IGNORECASE)
_TWO_YEARS = re.compile(r"\b(?:between \d{4} and|from \d{4} (?:to|through)) \d{4}\b", re.IGNORECASE)
_LOOK_BACK = 20
_EVER = timedelta(days=36_500)


def find_ranges(text: str, now: datetime) -> list[DateMention]:
    ranges: list[DateMention] = []
    for date in find_dates(_TWO_YEARS.sub(_as_years, text), now):
        if ranges and _PAIR.search(f"{_lead(text, ranges[-1])}\0{text[ranges[-1].end : date.start]}"):
            ranges += _joined(text, ranges.pop(), date)
        else:
            ranges.append(date)
    return [_opened(text, date, now) for date in ranges]


def _as_years(found: re.Match[str]) -> str:
    """A bare number is a year only after a word such as "in". Padding keeps every offset."""
    return re.sub(r"[^\d ]+", lambda word: "in".rjust(len(word[0])), found[0])


def _lead(text: str, date: DateMention) -> str:
    return text[max(date.start - _LOOK_BACK, 0) : date.start]


def _joined(text: str, first: DateMention, last: DateMention) -> list[DateMention]:
    if first.relative and not last.relative and first.grain is last.grain and text[first.start].isupper():
        # "March" takes its year from "May 2024".
        first = next((each for each in find_dates(text, last.since) if each.start == first.start), first)
    if first.since >= last.until:
        return [first, last]
    label = f"{first.label} to {last.label}"
    return [replace(last, start=first.start, since=first.since, grain=Grain.RANGE, label=label)]


def _opened(text: str, date: DateMention, now: datetime) -> DateMention:
    word = _OPEN.search(_lead(text, date))
    if word is None or word["near"] or abs(date.since - now) > _EVER:
        return date
    if word["before"]:
        since, until = now - _EVER, date.since
    else:
        since, until = (date.until if word["after"] else date.since), now + _EVER
    return replace(date, since=since, until=until, grain=Grain.RANGE, label=f"{word[0].lower()}{date.label}")
