"""The features of candidate episodes. Pure. docs/retrieval.md says what each one means."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from remnant_core.episodes.model import Role
from remnant_core.retrieval.candidates import Candidate
from remnant_core.retrieval.matching import Column, Matches, match
from remnant_core.retrieval.neighbours import Neighbourhood
from remnant_core.retrieval.query import Query
from remnant_core.text.dates import find_dates
from remnant_core.text.terms import term_id, terms

Features = dict[str, Column]
Rows = NDArray[np.intp]

QUESTION = re.compile("[?？؟]")
_WHEN = re.compile(
    r"\b(?:when|how long|wh(?:at|ich) (?:year|month|date|day|time)|how many (?:day|week|month|year)s)\b", re.I
)
_DAY = 86_400
_NEAR_DAYS = 7


class Pool(Struct, kw_only=True, frozen=True):
    candidates: list[Candidate]
    matches: Matches
    previous: Rows  # the row of the turn before each, or -1
    features: Features

    def text(self, row: int) -> str:
        return self.candidates[row].texts[self.matches.best_chunk[row]]


def describe(query: Query, candidates: list[Candidate], graph: Neighbourhood) -> Pool:
    named, name_terms = _named_speaker(query, candidates)
    matches = match(query, [candidate.chunks for candidate in candidates], name_terms)
    texts = [candidate.texts[best] for candidate, best in zip(candidates, matches.best_chunk, strict=True)]
    row_of = {candidate.episode_id: row for row, candidate in enumerate(candidates)}
    previous, following = np.full((2, len(candidates)), -1)
    for source, target in graph.following.items():
        if source in row_of and target in row_of:
            following[row_of[source]], previous[row_of[target]] = row_of[target], row_of[source]
    asks = np.array([bool(QUESTION.search(text)) for text in texts], float)
    blend = matches.blend
    sessions = np.unique([candidate.thread_id.bytes for candidate in candidates], return_inverse=True)[1]
    before = [previous, _step(previous, previous)]
    around = [*before, following, _step(following, following)]
    features = {
        "dense": matches.dense,
        "keyword": matches.keyword,
        "late": matches.late,
        "late_before": _with(matches.by_token, before) @ matches.token_weights,
        "late_around": _with(matches.by_token, around) @ matches.token_weights,
        "late_session": _best_in(sessions, matches.by_token) @ matches.token_weights,
        "keyword_session": _best_in(sessions, matches.by_term) @ matches.term_weights,
        "answers": np.where(previous >= 0, (blend * asks)[previous], 0),
        "asks": asks,
        "shares_entity": np.array(
            [
                max((blend[row_of[seed]] for seed in graph.sharing.get(key, ()) if seed in row_of), default=0.0)
                for key in row_of
            ]
        ),
        "from_user": np.array([candidate.role is Role.USER for candidate in candidates], float),
        "speaker_named": np.array([named is not None and each.speaker == named for each in candidates], float),
        **_time_features(query, candidates, texts),
    }
    return Pool(candidates=candidates, matches=matches, previous=previous, features=features)


def _named_speaker(query: Query, candidates: Sequence[Candidate]) -> tuple[str | None, set[int]]:
    """The first speaker whom the query names, and the terms of all the speakers that it names."""
    order = {term: place for place, term in reversed(list(enumerate(terms(query.text))))}
    speakers = {candidate.speaker for candidate in candidates if candidate.speaker}
    named = sorted((order[term], speaker, term) for speaker in speakers for term in terms(speaker) if term in order)
    return named[0][1] if named else None, {term_id(term) for *_, term in named}


def _step(rows: Rows, link: Rows) -> Rows:
    return np.where(rows >= 0, link[rows], -1)


def _with(scores: Column, others: Sequence[Rows]) -> Column:
    """Each row, raised to the best of its neighbours'."""
    own = np.arange(len(scores))
    raised: Column = np.maximum.reduce([scores, *(scores[np.where(rows >= 0, rows, own)] for rows in others)])
    return raised


def _best_in(groups: Rows, scores: Column) -> Column:
    order = np.argsort(groups, kind="stable")
    return np.maximum.reduceat(scores[order], np.searchsorted(groups[order], np.arange(groups.max() + 1)))[groups]


def _time_features(query: Query, candidates: Sequence[Candidate], texts: Sequence[str]) -> Features:
    near, tells = np.zeros((2, len(candidates)))
    asks_when = bool(_WHEN.search(query.text))
    if query.dates or asks_when:
        told = [find_dates(text, candidate.local_time) for candidate, text in zip(candidates, texts, strict=True)]
        tells = np.array([asks_when and bool(dates) for dates in told], float)
        at = np.array([candidate.occurred_at.timestamp() for candidate in candidates])
        for date in query.dates:
            days_off = np.maximum(3 * (date.since.timestamp() - at), at - date.until.timestamp()).clip(0) / _DAY
            longest = max((date.until - date.since).days, 31)
            about = [
                any(
                    own.since < date.until and date.since < own.until and (own.until - own.since).days <= longest
                    for own in dates
                )
                for dates in told
            ]
            near = np.maximum.reduce([near, 0.5 ** (days_off / _NEAR_DAYS), np.array(about, float)])
    return {"near_date": near, "tells_when": tells}
