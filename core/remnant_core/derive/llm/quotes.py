"""Find a model's quote in the text that it was shown, in any script."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from remnant_core.derive.llm.answers import SaidQuote
from remnant_core.derive.llm.excerpts import Excerpt
from remnant_core.facts.model import Quote
from remnant_core.text.chunks import sentences
from remnant_core.text.terms import UNSPACED, fold

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_REACH = 400


class Evidence(Struct, frozen=True):
    """A quote that was found, by its offsets in the episode."""

    excerpt: Excerpt
    start: int
    end: int

    @property
    def quote(self) -> Quote:
        return Quote(self.excerpt.episode.episode_id, self.start, self.end)

    @property
    def passage(self) -> str:
        """The whole sentences around it. Checks read these, so that a quote cannot leave out an "if" or a "not"."""
        content, part = self.excerpt.episode.raw_content, self.excerpt.part
        spans = sentences(
            content, max(part.start, self.start - _SENTENCE_REACH), min(part.end, self.end + _SENTENCE_REACH)
        )
        return "".join(content[start:end] for start, end in spans if start < self.end and end > self.start).strip()


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Whole words in the same order. Case, accents, spacing and punctuation may differ, since models tidy those."""
    wanted = "".join(letter for letter, _ in _letters(quote))
    found = list(_letters(text))
    letters = "".join(letter for letter, _ in found)
    at = letters.find(wanted) if len(wanted) > 1 else -1
    while at >= 0:
        start, end = found[at][1], found[at + len(wanted) - 1][1] + 1
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        if not _within_word(text, start) and not _within_word(text, end):
            return start, end
        at = letters.find(wanted, at + 1)
    return None


def find_evidence(quotes: Sequence[SaidQuote], shown: Mapping[str, Excerpt]) -> list[Evidence]:
    """The quotes that are in a message being read. Models miscount labels, so the words count for more."""
    found = []
    for said in quotes:
        for label in sorted(shown, key=lambda label: label != said.message):
            excerpt = shown[label]
            if span := find_quote(said.quote, excerpt.text):
                if not excerpt.context:
                    found.append(Evidence(excerpt, excerpt.start + span[0], excerpt.start + span[1]))
                    break
                if label == said.message:
                    break
    return found


def _letters(text: str) -> Iterator[tuple[str, int]]:
    for index, character in enumerate(text):
        if unicodedata.category(character)[0] in "LNM":
            # Decomposed, so that a Hangul syllable equals its letters written one by one.
            yield from ((letter, index) for letter in unicodedata.normalize("NFD", fold(character)))


def _within_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and at > 0 and pair.isalnum() and not _UNSPACED.search(pair)
