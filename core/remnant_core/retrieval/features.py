"""The features of candidate episodes. Pure. docs/retrieval.md says what each one means."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from remnant_core.episodes.model import Role
from remnant_core.retrieval.candidates import Candidate
from remnant_core.retrieval.matching import Column, Matches, match
from remnant_core.retrieval.neighbours import Neighbourhood
from remnant_core.retrieval.query import Query
from remnant_core.retrieval.speakers import asks_for_other_roles, is_first_person, named_speaker
from remnant_core.text.chunks import is_question
from remnant_core.text.dates import DateMention, find_dates

Features = dict[str, Column]
Rows = NDArray[np.intp]

_WHEN = re.compile(
    r"\b(?:when|how long|wh(?:at|ich) (?:year|month|date|day|time)|how many (?:day|week|month|year)s)\b", re.I
)
_DAY = 86_400
_NEAR_DAYS, _JUST_OUTSIDE = 7, 0.5
_ENOUGH_BYTES = 100
# An assistant mostly echoes or advises. A tool's output, like a user's word, is news.
_LIKE_USER = {Role.USER: 1.0, Role.TOOL: 0.6}
# Reading text for dates costs more than all the other features together, so only the likeliest are read.
_READ_FOR_DATES = 24


class Pool(Struct, kw_only=True, frozen=True):
    candidates: list[Candidate]
    matches: Matches
    question: Rows  # the row of the question that each may answer, or -1
    features: Features

    def text(self, row: int) -> str:
        return self.candidates[row].texts[self.matches.best_chunk[row]]


def describe(query: Query, candidates: list[Candidate], graph: Neighbourhood) -> Pool:
    named = named_speaker(query.text, {candidate.speaker for candidate in candidates if candidate.speaker})
    matches = match(query, [candidate.chunks for candidate in candidates], named.terms | query.of_dates)
    texts = [candidate.texts[best] for candidate, best in zip(candidates, matches.best_chunk, strict=True)]
    row_of = {candidate.episode_id: row for row, candidate in enumerate(candidates)}
    previous, following = np.full((2, len(candidates)), -1)
    for source, target in graph.following.items():
        if source in row_of and target in row_of:
            following[row_of[source]], previous[row_of[target]] = row_of[target], row_of[source]
    before = [previous, _step(previous, previous)]
    around = [*before, following, _step(following, following)]
    question = _questions(candidates, texts, before)
    # A day bounds a session, for the callers who never name one.
    sessions = _numbered(
        (each.thread_id, (each.occurred_at.timestamp() + each.utc_offset) // _DAY) for each in candidates
    )
    by_token, by_term, blend = matches.by_token, matches.by_term, matches.blend
    shared = np.zeros(len(candidates))
    for item in graph.sharing.keys() & row_of.keys():
        shared[row_of[item]] = max((blend[row_of[seed]] for seed in graph.sharing[item] if seed in row_of), default=0)
    wants_user = not asks_for_other_roles(query.text)
    late_before = _with(by_token, before) @ matches.token_weights
    features = {
        "dense": matches.dense,
        "keyword": matches.keyword,
        "late": matches.late,
        "literal": matches.literal,
        "late_before": late_before,
        "late_session": _best_in(sessions, by_token) @ matches.token_weights,
        "keyword_around": _with(by_term, around) @ matches.term_weights,
        "keyword_session": _best_in(sessions, by_term) @ matches.term_weights,
        "answers": (_with(by_token, [question]) - by_token) @ matches.token_weights,
        "shares_entity": shared,
        "from_user": np.array([wants_user * _LIKE_USER.get(each.role, 0.0) for each in candidates]),
        "speaker_named": np.array([bool(each.speaker) and each.speaker == named.speaker for each in candidates], float),
        "first_person": np.array([wants_user and is_first_person(text) for text in texts], float),
        "substance": np.log(np.clip([each.size for each in candidates], 1, _ENOUGH_BYTES) / _ENOUGH_BYTES),
        **_time_features(query, candidates, texts, blend + late_before),
    }
    return Pool(candidates=candidates, matches=matches, question=question, features=features)


def _questions(candidates: Sequence[Candidate], texts: Sequence[str], before: Sequence[Rows]) -> Rows:
    """For each row, the nearest earlier turn by someone else, if that asks something."""
    voices = _numbered((candidate.role, candidate.speaker) for candidate in candidates)
    other = np.full(len(candidates), -1)
    for rows in reversed(before):
        other = np.where((rows >= 0) & (voices[rows] != voices), rows, other)
    return np.array([row if row >= 0 and is_question(texts[row]) else -1 for row in other.tolist()])


def _numbered(keys: Iterable[Hashable]) -> Rows:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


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


def _time_features(query: Query, candidates: Sequence[Candidate], texts: Sequence[str], promise: Column) -> Features:
    near, tells = np.zeros((2, len(candidates)))
    asks_when = bool(_WHEN.search(query.text))
    if query.dates or asks_when:
        told: list[list[DateMention]] = [[] for _ in candidates]
        for row in np.argsort(-promise, kind="stable")[:_READ_FOR_DATES].tolist():
            told[row] = find_dates(texts[row], candidates[row].local_time)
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
            closeness = np.where(days_off > 0, _JUST_OUTSIDE * 0.5 ** (days_off / _NEAR_DAYS), 1)
            near = np.maximum.reduce([near, closeness, np.array(about, float)])
    return {"near_date": near, "tells_when": tells}
