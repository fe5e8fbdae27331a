"""A query, read once into everything that the searches and the ranking want of it."""

import re
from datetime import datetime

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from remnant_core.models.embedder import QueryEmbedding
from remnant_core.text.date_ranges import find_ranges
from remnant_core.text.dates import DateMention
from remnant_core.text.terms import term_id, terms

# Of a longer query, its beginning and its end are read: that is where people put the question.
_CHARS = 1000
_TERMS = 96
_DATES = 4
_LIKELY_WORD = re.compile(r"\w+|\S")
_LITERAL = re.compile("[^a-z]")


class Query(Struct, kw_only=True, frozen=True):
    text: str
    terms: NDArray[np.uint32]  # distinct and sorted
    literal: NDArray[np.bool_]  # which of them hold digits, signs or another script: a model blurs those
    of_dates: set[int]  # the terms that spell its dates
    dates: list[DateMention]
    embedding: QueryEmbedding | None = None  # none while an endpoint is down
    baseline: float = 0.0  # the cosine that the model gives to unrelated texts
    _of_words: dict[str, list[int]] = {}

    @property
    def only_names_a_time(self) -> bool:
        return bool(self.dates) and self.of_dates.issuperset(self.terms.tolist())

    def of_word(self, word: str) -> list[int]:
        """The terms of one of the embedding's words."""
        if word not in self._of_words:
            self._of_words[word] = [term_id(term) for term in terms(word)]
        return self._of_words[word]


def shorten(text: str) -> str:
    return text if len(text) <= _CHARS else f"{text[: _CHARS // 2]} {text[-_CHARS // 2 :]}"


def read_query(text: str, now: datetime, baseline: float) -> Query:
    short, distinct = shorten(text), list(dict.fromkeys(terms(text)))
    if len(distinct) > _TERMS:
        distinct = distinct[: _TERMS // 2] + distinct[-_TERMS // 2 :]
    dates = find_ranges(short, now)[:_DATES]
    of_dates = {term_id(term) for date in dates for term in terms(short[date.start : date.end])}
    literal = {term_id(term): _LITERAL.search(term) is not None for term in distinct}
    ids = sorted(literal)
    query = Query(
        text=short,
        terms=np.array(ids, np.uint32),
        literal=np.array([literal[key] for key in ids], bool),
        of_dates=of_dates,
        dates=dates,
        baseline=baseline,
    )
    for word in _LIKELY_WORD.findall(short.lower()):
        query.of_word(word)  # now, while the model is still at work
    return query
