"""From a pool of candidate episodes to ranked ones."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

import numpy as np
from msgspec import Struct

from remnant_core.retrieval.candidates import Candidate
from remnant_core.retrieval.decay import EPISODE
from remnant_core.retrieval.features import Pool
from remnant_core.retrieval.matching import Column
from remnant_core.retrieval.query import Query
from remnant_core.retrieval.ranking import Ranking
from remnant_core.retrieval.reach import Reach
from remnant_core.retrieval.requests import Reasons, RetrieveRequest, Strategy
from remnant_core.retrieval.scoring import Scores, bears, episode_priors, fuse_ranks, relevance, weigh
from remnant_core.text.chunks import Span

if TYPE_CHECKING:
    from remnant_core.models.reranker import Reranker

_RERANKED = 20
_RERANKER_WEIGHT = 0.3
_DATE_BEARS = 0.99
_TOLD_SOON_AFTER = 0.25  # of `near_date`: within a week
# Beside a clear match, text that matches only loosely is left out of the prompt if it is this far behind.
_SHARE_OF_BEST, _LOOSE_MATCH = 0.04, 0.4
_BRIEF_BYTES = 80


class RankedEpisode(Struct, kw_only=True, frozen=True):
    candidate: Candidate
    score: float
    span: Span
    other_spans: list[Span]  # of a long one, the other chunks that matched
    match: float  # how well its own text matches; 0 if that does not bear on the query
    bears: bool  # by its text, its date, or the question that it answers
    prompted_by: tuple[Candidate, str] | None  # the turn whose question it may answer, and that turn's text
    reasons: Reasons | None
    # Brief turns without which a chat would mislead: the reply that came before this one, the replies to a question.
    companions: list["RankedEpisode"] = []


async def rank_episodes(
    pool: Pool,
    reach: Reach,
    query: Query,
    ranking: Ranking,
    uses: dict[UUID, int],
    successes: dict[UUID, datetime],
    reranker: "Reranker | None",
) -> list[RankedEpisode]:
    request, policy, candidates, features = reach.request, reach.decay, pool.candidates, pool.features
    if request.strategy is Strategy.RRF:
        contributions = fuse_ranks(features, ranking.rrf)
    else:
        has_tokens = query.embedding is not None and query.embedding.tokens is not None
        contributions = weigh(
            features, (ranking.episodes if has_tokens else ranking.episodes_without_tokens) | ranking.unfitted
        )
    if reranker is not None:
        features = features | {
            "cross_encoder": await _rerank(reranker, pool, query, relevance(contributions, pool.matches))
        }
        contributions["cross_encoder"] = features["cross_encoder"] * _RERANKER_WEIGHT
    used, decay = np.zeros(len(candidates)), np.ones(len(candidates))
    if policy:
        used = np.array([uses.get(each.episode_id, 0) for each in candidates], float)
        fresh_at = (max(each.occurred_at, successes.get(each.episode_id, each.occurred_at)) for each in candidates)
        decay = np.array([policy.factor(EPISODE, at, reach.now) for at in fresh_at])
    scores = Scores(
        features=features,
        contributions=contributions,
        relevance=relevance(contributions, pool.matches),
        prior=episode_priors(np.array([each.importance for each in candidates]), used),
        decay=decay,
    )
    return _best(pool, query, scores, request)


def _best(pool: Pool, query: Query, scores: Scores, request: RetrieveRequest) -> list[RankedEpisode]:
    candidates, question, near = pool.candidates, pool.question.tolist(), pool.features["near_date"]
    total, bearing, blend = scores.total, bears(query, pool.matches), pool.matches.blend
    # Candidates come newest first, and a stable sort keeps that order for equals.
    rows = [row for row in (-total).argsort(kind="stable").tolist() if candidates[row].wanted][: request.top_k]
    faint = (scores.relevance < _SHARE_OF_BEST * scores.relevance[rows].max(initial=0)) & (blend < _LOOSE_MATCH)
    by_date = near > (_TOLD_SOON_AFTER if query.only_names_a_time else _DATE_BEARS)
    by_text = ~faint & (not query.only_names_a_time)
    brief_replies = defaultdict[int, list[int]](list)
    for row, asked in enumerate(question):
        if asked >= 0 and candidates[row].wanted and candidates[row].size <= _BRIEF_BYTES:
            brief_replies[asked].insert(0, row)

    def ranked(row: int, companions: Sequence[int] = ()) -> RankedEpisode:
        asked, spans = question[row], [(chunk.start, chunk.end) for chunk in candidates[row].chunks]
        return RankedEpisode(
            candidate=candidates[row],
            score=float(total[row]),
            span=spans.pop(pool.matches.best_chunk[row]),
            other_spans=spans,
            match=float(blend[row]) if bearing[row] else 0.0,
            bears=bool(by_date[row] or (by_text[row] and (bearing[row] or (asked >= 0 and bearing[asked])))),
            prompted_by=(candidates[asked], pool.text(asked)) if asked >= 0 and candidates[asked].wanted else None,
            reasons=scores.reasons(row) if request.explain else None,
            companions=list(map(ranked, companions)),
        )

    def companions(row: int) -> list[int]:
        earlier = [reply for reply in brief_replies.get(question[row], ()) if reply > row]
        return earlier + (brief_replies.get(row, []) if candidates[row].size <= _BRIEF_BYTES else [])

    return [ranked(row, companions(row)) for row in rows]


async def _rerank(reranker: "Reranker", pool: Pool, query: Query, so_far: Column) -> Column:
    """The best candidates' logits. The rest get the lowest of those, and so stay below them."""
    best = np.argsort(-so_far, kind="stable")[:_RERANKED].tolist()
    speakers = [pool.candidates[row].speaker for row in best]
    texts = [f"{name}: {pool.text(row)}" if name else pool.text(row) for name, row in zip(speakers, best, strict=True)]
    logits = await reranker.score(query.text, texts)
    column = np.full(len(so_far), min(logits))
    column[best] = logits
    return column
