"""The terms that keyword search matches, in any script.

Spaced scripts give stemmed words. Unspaced ones (Chinese, Japanese, Thai and their like) and Korean give single
characters and overlapping pairs. An identifier such as ZX-4471 gives its pieces and the whole.
"""

import re
import threading
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import Stemmer

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U000323af"
)
# `\w` leaves out combining marks, which are the vowels of Indic scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c).startswith("M"))
_WORD = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_WORD}(?:[-_./:@\\]{_WORD})*)(\+\+|#)?|([\u2600-\u27bf\U0001f300-\U0001faff])")
_JOINER = re.compile(r"[-_./:@\\]")
_LETTERS_THEN_DIGITS = re.compile(r"([a-z]+)(\d+)")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|m|d|t|ll|re|ve)\b")
# Accents, and Hebrew and Arabic vowel points: people leave them out when they search. But й is a letter.
_OPTIONAL_MARKS = re.compile("(?<!и)[\u0300-\u036f\u0591-\u05bd\u064b-\u0652]")

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can could couldn did didn do does doesn doing don down during each few for from further had
    hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself
    just me more most my myself no nor not of off on once only or other our ours ourselves out over own same she
    should shouldn so some such than that the their theirs them themselves then there these they this those through
    to too under until up very was wasn we were weren what when where which while who whom whose why will with would
    wouldn you your yours yourself yourselves""".split()  # noqa: SIM905
)
# The stemmer leaves irregular forms apart, and a question asks "did she buy" of one who "bought".
_BASE_FORMS = {
    form: base
    for base, *forms in map(
        str.split,
        """become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
        child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
        eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
        forget forgot forgotten, get got gotten, give gave given, go went gone goes, grow grew grown, hear heard,
        hold held, keep kept, know knew known, lead led, lose lost, make made, man men, meet met, pay paid,
        ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, sing sang sung, sit sat, sleep slept,
        speak spoke spoken, spend spent, steal stole stolen, swim swam swum, take took taken, teach taught, tell told,
        think thought, throw threw thrown, tooth teeth, wake woke, wear wore worn, win won, woman women,
        write wrote written""".split(","),  # noqa: SIM905
    )
    for form in forms
}


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english")
        self.russian = Stemmer.Stemmer("russian")


_STEMMERS = _Stemmers()


def fold(text: str) -> str:
    """One spelling for all letter cases, widths and accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def terms(text: str) -> list[str]:
    return list(each_term(text))


def each_term(text: str) -> Iterator[str]:
    for token in _TOKEN.finditer(_CLITIC.sub("", fold(text))):
        run, word, suffix, symbol = token.groups()
        if run:
            yield from run
            yield from map("".join, pairwise(run))
        elif symbol:
            yield symbol
        elif suffix:
            yield word + suffix
        elif word.isalpha():
            if word not in STOP_WORDS:
                yield _stem(word)
        else:
            pieces = _JOINER.split(word)
            yield from (_stem(piece) for piece in pieces if piece not in STOP_WORDS)
            if len(pieces) > 1:
                yield _stem("".join(pieces))
            elif code := _LETTERS_THEN_DIGITS.fullmatch(word):
                yield from (piece for piece in code.groups() if len(piece) > 1)


def _stem(word: str) -> str:
    stemmer = _STEMMERS.russian if "\u0400" <= word[0] <= "\u04ff" else _STEMMERS.english
    return str(stemmer.stemWord(_BASE_FORMS.get(word, word)))


def term_id(term: str) -> int:
    return zlib.crc32(term.encode())


def term_counts(text: str) -> Counter[int]:
    return Counter(map(term_id, terms(text)))
