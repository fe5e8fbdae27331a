"""When a proposed fact holds. Code reads the dates that it can, against the episode's own time and offset."""

import re
from contextlib import suppress
from datetime import date, datetime, time

from msgspec import Struct

from remnant_core.derive.llm.answers import SaidFact
from remnant_core.derive.llm.quotes import Evidence, find_quote
from remnant_core.text.dates import DateMention, Lean, find_dates
from remnant_core.text.periods import Grain, period_around

_PREPOSITION = re.compile(r"\b(?:since|until|till|by|from|before|after|for|of|on|in|during|to) $", re.IGNORECASE)
_KEPT_PREPOSITION = re.compile(r"(?:since|until|till|by|from|before|after) ", re.IGNORECASE)
_YEARS = range(1900, 2200)


class Dated(Struct, frozen=True):
    sentence: str  # with dates that a later reader can use
    undated: str  # without those that were checked here, for the check of its other words
    since: datetime | None
    until: datetime | None


def date_fact(said: SaidFact, evidence: Evidence, is_event: bool) -> Dated:
    anchor, passage = evidence.excerpt.episode.occurred_at, evidence.passage
    since, until = _midnight(said.since, anchor), _midnight(said.until, anchor)
    lean = Lean.FUTURE if (since or until or anchor) > anchor else Lean.PAST
    in_source = find_dates(passage, anchor, lean)
    named = [m for m in in_source if said.when and _overlaps(passage[m.start : m.end], said.when)] or in_source
    only = named[0] if len(named) == 1 else None

    sentence = undated = said.fact
    in_sentence = find_dates(sentence, anchor, lean)
    for mention in reversed(in_sentence):
        # A date that the passage lacks is the model's own reckoning, which ours replaces.
        if meant := next((m for m in in_source if m.since <= mention.since < m.until), only):
            undated = undated[: mention.start] + undated[mention.end :]
            if mention.relative or mention.since != meant.since:
                sentence = _spelt_out(sentence, mention, meant)

    if only and (since or until or is_event):
        since, until = (None, only.since) if until and not since else (only.since, until and max(until, only.until))
        label = only.label
    elif len(in_source) > 1 or (said.when and find_quote(said.when, evidence.excerpt.text)):
        # Words that code cannot read, perhaps in another language: the model's reckoning is all there is.
        label = period_around(since.date(), Grain.DAY).label() if since else ""
    else:
        since, until, label = None, None, ""
    if is_event and label and not in_sentence:
        stem = sentence.rstrip(".。")
        sentence = f"{stem} ({label}){sentence[len(stem) :]}"
    return Dated(sentence, undated, _start(since, only, anchor, is_event), until)


def _start(since: datetime | None, mention: DateMention | None, anchor: datetime, is_event: bool) -> datetime | None:
    """A state that began "today" or "this week" began when it was said, or two of one day would tie."""
    if since is None or is_event:
        return since
    current = mention.since <= anchor < mention.until if mention else since.date() == anchor.date()
    return None if current else since


def _midnight(day: str, anchor: datetime) -> datetime | None:
    with suppress(ValueError):
        parsed = date.fromisoformat((day + "-01-01"[max(len(day) - 4, 0) :])[:10])
        return datetime.combine(parsed, time(), anchor.tzinfo) if parsed.year in _YEARS else None
    return None


def _overlaps(words: str, when: str) -> bool:
    return bool(find_quote(words, when) or find_quote(when, words))


def _spelt_out(sentence: str, mention: DateMention, meant: DateMention) -> str:
    head, words, tail = sentence[: mention.start], sentence[mention.start : mention.end], sentence[mention.end :]
    if not words.isascii() or tail.startswith(("'", "’")):
        return f"{head}({meant.label}){tail}" if not words.isascii() else f"{head}{meant.label}{tail}"
    if kept := _KEPT_PREPOSITION.match(words):
        preposition = kept[0]
    else:
        preposition = "" if _PREPOSITION.search(head) else "on " if meant.grain in (Grain.DAY, Grain.WEEKEND) else "in "
    spelt = preposition + meant.label
    return head + (spelt if head else spelt[0].upper() + spelt[1:]) + tail
