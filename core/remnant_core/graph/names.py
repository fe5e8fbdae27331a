"""Which names stand for one thing. Pure, so the outcome depends on the set of names and never on their order.

Spellings of a name share a key. A key that is the short form of exactly one longer name is that name's alias.
Nothing is matched by likeness: Romana is not Romania, and Locker 41 is not Locker 42.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

# Signs that tell names apart stay in a word: C, C++ and C#; Python 3.1 and Python 31.
_BREAK = re.compile(r"[\s_\-‐‑–—,;:!?\"“”„«»()\[\]{}<>*`。、「」]+")
_POSSESSIVE = re.compile(r"(?<=\w)'s$|(?<=s)'$")
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")

_TITLES = frozenset({"dr", "doctor", "prof", "professor", "rev", "reverend", "capt", "captain", "coach", "mx"})
# Before a lone name these tell people apart: Mr Okafor is not Mrs Okafor.
_TELLING_TITLES = frozenset({"mr", "mrs", "ms", "miss", "sir", "dame", "lord", "lady", "aunt", "uncle"})
_LEGAL_FORMS = frozenset({"inc", "ltd", "llc", "plc", "gmbh", "corp", "limited", "incorporated", "corporation"})
_LINKS = frozenset({"of", "for", "and", "&", "the", "in", "on", "at"})
# With one of these, a name's other word usually names something else: New York and York, Porto Airport and Porto.
_NAMED_AFTER = frozenset(
    """new old north south east west northern southern eastern western upper lower great little san santa saint st
    los las fort port mount lake airport station university college school hospital museum library cathedral
    street road avenue square park bridge river bay beach valley island county state hotel zoo marathon festival
    united fc times jr sr junior senior ii iii iv""".split()  # noqa: SIM905
)
# The last word of such a name says what kind of thing it is, so only its first word is short for it.
_KINDS = frozenset(
    """bakery bank cafe café center centre clinic club company dairy foundation group institute labs project
    restaurant shop store studio systems team""".split()  # noqa: SIM905
)
_SHORTEST_ACRONYM = 3
_MOST_WORDS_TO_SHORTEN = 3


def name_key(name: str) -> str:
    """What every spelling of a name has in common. Empty for text with no letter or digit."""
    folded = unicodedata.normalize("NFKC", name).casefold().replace("’", "'")
    words = [word for piece in _BREAK.split(folded) if (word := _bare(piece))]
    if not any(character.isalnum() for character in folded):
        return ""
    words[-1] = _POSSESSIVE.sub("", words[-1])
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    while len(words) > 1 and (words[0] == "the" or words[0] in _TITLES):
        words.pop(0)
    if len(words) > 2 and words[0] in _TELLING_TITLES:
        words.pop(0)
    return " ".join(words)


def resolve(names: Iterable[str]) -> dict[str, str]:
    """For the key of each of an audience's names, the key of its entity."""
    keys, in_capitals = set(), set()
    for name in names:
        if key := name_key(name):
            keys.add(key)
            if name.isupper():
                in_capitals.add(key)
    longer = defaultdict[str, set[str]](set)
    # Longest first, so that "Ada King" and "Ada Byron King" count as one claim on "Ada".
    entity_of: dict[str, str] = {}
    for key in sorted(keys, key=lambda key: -key.count(" ")):
        entity = entity_of[key] = next(iter(longer[key])) if len(longer[key]) == 1 else key
        for short in _short_forms(key.split()):
            longer[short].add(entity)
        if (acronym := _acronym(key.split())) in in_capitals:
            longer[acronym].add(entity)
    return entity_of


def _bare(piece: str) -> str:
    word = piece.rstrip(".").strip("'‘")
    return word.replace(".", "") if _INITIALS.fullmatch(word) else word


def _short_forms(words: list[str]) -> set[str]:
    if not 1 < len(words) <= _MOST_WORDS_TO_SHORTEN:
        return set()
    if any(word in _NAMED_AFTER or word in _LINKS or _numbers_or_owns(word) for word in words):
        return set()
    first, last = words[0], words[-1]
    if len(last) == 1:  # Plan B, Vitamin D
        return set()
    if first in _TELLING_TITLES:
        return {last}
    if last in _KINDS:
        return {" ".join(words[:-1])}
    return {first, last, f"{first} {last}"} - {" ".join(words)}


def _numbers_or_owns(word: str) -> bool:
    return word.endswith("'s") or any(character.isdigit() for character in word)


def _acronym(words: list[str]) -> str:
    letters = "".join(word[0] for word in words if word not in _LINKS)
    return letters if len(letters) >= _SHORTEST_ACRONYM and letters.isalpha() else ""
