"""A query, read once into everything that the searches and the ranking want of it."""

from datetime import datetime

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from remnant_core.models.embedder import QueryEmbedding
from remnant_core.text.dates import DateMention, find_dates
from remnant_core.text.terms import term_counts

# Of a longer query, its beginning and its end are read: that is where people put the question.
_CHARS = 1000
_TERMS = 96
_DATES = 4


class Query(Struct, kw_only=True, frozen=True):
    text: str
    terms: NDArray[np.uint32]  # distinct and sorted
    dates: list[DateMention]
    embedding: QueryEmbedding | None  # none while an endpoint is down
    baseline: float = 0.0  # the cosine that the model gives to unrelated texts


def shorten(text: str) -> str:
    return text if len(text) <= _CHARS else f"{text[: _CHARS // 2]} {text[-_CHARS // 2 :]}"


def read_query(text: str, now: datetime, embedding: QueryEmbedding | None, baseline: float = 0.0) -> Query:
    ids = list(term_counts(text))
    if len(ids) > _TERMS:
        ids = ids[: _TERMS // 2] + ids[-_TERMS // 2 :]
    short = shorten(text)
    return Query(
        text=short,
        terms=np.array(sorted(ids), np.uint32),
        dates=find_dates(short, now)[:_DATES],
        embedding=embedding,
        baseline=baseline,
    )
