"""Whether the rules' facts say all that a passage does. Pure."""

import re
from collections.abc import Sequence
from datetime import datetime

from remnant_core.derive.judged.passages import Passage
from remnant_core.derive.proposals import ProposedFact
from remnant_core.text.dates import find_dates
from remnant_core.text.terms import terms

# A capital in the middle of a sentence, or a digit.
_PARTICULAR = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w-]+|\S*\d\S*")
# Words that a fact loses at no cost.
_SLIGHT = frozenset(
    terms(
        "actually already also always anymore anyway btw called currently days finally fully instead just like lol "
        "longer named never new oh ok okay please really recently remember still thanks well yes"
    )
)
_LOST_TERMS, _LOST_SHARE = 2, 0.4


def drawn_from(passage: Passage, facts: Sequence[ProposedFact]) -> list[ProposedFact]:
    return [fact for fact in facts if passage.holds(fact.quotes)]


def wording(facts: Sequence[ProposedFact]) -> str:
    return " ".join(fact.fact for fact in facts)


def names_something(text: str) -> bool:
    return _PARTICULAR.search(text) is not None


def loses_particulars(passage: Passage, kept: str, said_at: datetime) -> bool:
    """A name or a number, or much of a plain statement. One with a comma often goes on to a request."""
    text = _undated(passage, said_at)
    lost = _lost(text, kept)
    return _is_particular(lost, text) or ("," not in text and _is_much(lost, text))


def loses_news(passage: Passage, kept: str, said_at: datetime) -> bool:
    """The same, for a remark that ends a fact: any part of it may hold the new value."""
    text = _undated(passage, said_at)
    lost = _lost(text, kept)
    return _is_particular(lost, text) or _is_much(lost, text)


def _undated(passage: Passage, said_at: datetime) -> str:
    """The rules spell dates anew."""
    text = passage.words
    for date in reversed(find_dates(text, said_at)):
        text = text[: date.start] + text[date.end :]
    return text


def _lost(text: str, kept: str) -> set[str]:
    return set(terms(text)) - _SLIGHT - set(terms(kept))


def _is_particular(lost: set[str], text: str) -> bool:
    return not lost.isdisjoint(terms(" ".join(_PARTICULAR.findall(text))))


def _is_much(lost: set[str], text: str) -> bool:
    return len(lost) >= max(_LOST_TERMS, _LOST_SHARE * len(set(terms(text)) - _SLIGHT))
