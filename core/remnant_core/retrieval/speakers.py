"""Whose words a query asks for. Pure."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from msgspec import Struct

from remnant_core.text.terms import STOP_WORDS, UNSPACED, fold, term_id, terms

_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_OTHER_ROLES = re.compile(
    r"\b(?:did|had) you\b|\byou(?:'ve|’ve| have| had)? (?:\w{3,}ed|said|told|gave|wrote|made|sent|found)\b(?<!need)"
    r"|\byour (?:advice|answer|recommendation|suggestion)|\bthe (?:assistant|tool) \w+",
    re.IGNORECASE,
)
# I, im, ive, me, my, we, our. It opens with a set of letters, which `re` scans for far faster than for a word's edge.
_FIRST_PERSON = re.compile(r"[IiMmWwOo](?<!\w.)(?:(?<=[Ii])(?:m|ve)?|(?<=[Mm])[ey]|(?<=[Ww])e|(?<=[Oo])ur)\b")
_SHORTEST_NICKNAME = 3
_ALIKE = 0.85


class Named(Struct, frozen=True):
    speaker: str | None  # the first that the query names, who is usually its subject
    terms: set[int]  # of every speaker's name in it


def named_speaker(query: str, speakers: Iterable[str]) -> Named:
    """By any word of the name; with a capital, also by its beginning ("Kat") or a near spelling."""
    words = [(match.start(), fold(match[0]), match[0][0].isupper()) for match in _WORD.finditer(query)]
    # "Will" is a name in the middle of a sentence.
    words = [(place, word, capital) for place, word, capital in words if word not in STOP_WORDS or (capital and place)]
    found = sorted(
        (place, word != name, speaker, name if _UNSPACED.match(name) else word)
        for speaker in speakers
        for name in _WORD.findall(fold(speaker))
        for place, word, capital in words
        if _means(word, name, capital)
    )
    return Named(found[0][2] if found else None, {term_id(term) for *_, word in found for term in terms(word)})


def asks_for_other_roles(query: str) -> bool:
    return _OTHER_ROLES.search(query) is not None


def is_first_person(text: str) -> bool:
    return _FIRST_PERSON.search(text) is not None


def _means(word: str, name: str, capital: bool) -> bool:
    if word == name or (_UNSPACED.match(name) and name in word):
        return True
    if not capital or len(word) < _SHORTEST_NICKNAME or word[0] != name[0]:
        return False
    return name.startswith(word) or SequenceMatcher(None, word, name).ratio() >= _ALIKE
