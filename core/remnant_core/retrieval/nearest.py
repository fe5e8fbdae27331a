"""The first stage: dense and keyword searches in the vector store, with scope, time and decay applied there."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.facts.model import FactType
from remnant_core.facts.requests import Mode
from remnant_core.retrieval.decay import EPISODE
from remnant_core.retrieval.passages import Length
from remnant_core.retrieval.query import Query
from remnant_core.retrieval.ranking import Breadth
from remnant_core.retrieval.reach import Reach
from remnant_core.retrieval.requests import listed
from remnant_core.stores.points import Decay, Hit, Kind, Search, Sparse, Within
from remnant_core.stores.vectors import Vectors

_FUSION_OFFSET = 10
_SIDE_WEIGHT = 0.7
_CHUNKS_AN_EPISODE = 2
_WIDER = 8
# People tell of a day in the days after it.
_TOLD_BEFORE, _TOLD_AFTER = timedelta(days=1), timedelta(days=7)

# Items, best first, each with its best chunks.
Shortlist = dict[UUID, list[int]]


class Allowed(Struct, frozen=True):
    """What a request's filters let through. None where there is no filter, or where too much passes it to list."""

    episodes: list[UUID] | None = None
    facts: list[UUID] | None = None
    unlisted: bool = False


async def search_store(
    vectors: Vectors, reach: Reach, query: Query, allowed: Allowed, breadth: Breadth
) -> tuple[Shortlist, Shortlist]:
    """Episodes and facts."""
    scale = _WIDER if allowed.unlisted else 1
    weighted = list(_episode_searches(reach, query, allowed, breadth, scale))
    fact_searches = list(_fact_searches(reach, query, allowed, breadth.facts * scale))
    searches = [search for _, search in weighted] + fact_searches
    found = await vectors.search(searches)
    episodes = len({hit.item_id for hits in found[: len(weighted)] for hit in hits})
    if episodes < reach.request.top_k and any(len(found[i]) == searches[i].limit for i in range(len(weighted))):
        # The chunks of a few long episodes filled the lists.
        searches = [replace(search, limit=search.limit * _WIDER) for search in searches]
        found = await vectors.search(searches)
    lists = [_without_cut_tie(hits, search.limit) for hits, search in zip(found, searches, strict=True)]
    return (
        fuse(zip((weight for weight, _ in weighted), lists, strict=False), breadth.seeds * scale),
        fuse(((1.0, hits) for hits in lists[len(weighted) :]), 2 * breadth.facts * scale),
    )


def fuse(lists: Iterable[tuple[float, Sequence[Hit]]], limit: int) -> Shortlist:
    """Weighted reciprocal rank fusion. Equal scores share a rank, and the newer id comes first."""
    scores: dict[tuple[UUID, int], float] = defaultdict(float)
    for weight, hits in lists:
        rank = 0
        for index, hit in enumerate(hits):
            rank = rank if hit.score == hits[rank].score else index
            scores[hit.item_id, hit.chunk] += weight / (_FUSION_OFFSET + rank)
    shortlist: Shortlist = {}
    for item_id, chunk in sorted(scores, key=lambda key: (-scores[key], -key[0].int, key[1])):
        if item_id in shortlist or len(shortlist) < limit:
            shortlist.setdefault(item_id, []).append(chunk)
    return {item_id: chunks[:_CHUNKS_AN_EPISODE] for item_id, chunks in shortlist.items()}


def _without_cut_tie(hits: list[Hit], limit: int) -> list[Hit]:
    """Which of several equal hits fit under the limit depends on the store's layout, and that a rebuild changes."""
    untied = [hit for hit in hits if hit.score > hits[-1].score]
    return untied if len(hits) == limit and len(untied) >= limit // 2 else hits


def _vectors(query: Query) -> list[list[float] | Sparse]:
    sparse = Sparse(query.terms.tolist(), [1.0] * len(query.terms))
    return [sparse] if query.embedding is None else [query.embedding.vector.tolist(), sparse]


def _episode_searches(
    reach: Reach, query: Query, allowed: Allowed, breadth: Breadth, scale: int
) -> Iterable[tuple[float, Search]]:
    request, policy = reach.request, reach.decay
    within = Within(
        audiences=reach.audiences,
        kind=Kind.EPISODE,
        since=request.since,
        until=reach.until,
        recorded_by=request.known_at,
        items=allowed.episodes,
    )
    short, long = (replace(within, categories=[length]) for length in (Length.SHORT, Length.LONG))
    for vector in _vectors(query):
        yield 1.0, Search(vector, short, breadth.short * scale)
        yield _SIDE_WEIGHT, Search(vector, long, breadth.long * scale)
        if policy and (half_life := policy.half_life(EPISODE)):
            # Beside the plain search, not in its place: an old memory with no rival must still be found.
            decay = Decay(now=reach.now, half_life_seconds=half_life, floor=policy.floor, pool=_WIDER * 4)
            yield 1.0, Search(vector, within, breadth.long * scale, decay)
        if query.dates:
            since = min(date.since for date in query.dates) - _TOLD_BEFORE
            until = max(date.until for date in query.dates) + _TOLD_AFTER
            dated = replace(within, since=max(since, within.since or since), until=min(until, within.until or until))
            yield _SIDE_WEIGHT, Search(vector, dated, breadth.dated * scale)


def _fact_searches(reach: Reach, query: Query, allowed: Allowed, limit: int) -> Iterable[Search]:
    request, policy = reach.request, reach.decay
    if not request.include_semantic:
        return
    ever = Within(
        audiences=reach.audiences, kind=Kind.FACT, categories=listed(request.filters.fact_type), items=allowed.facts
    )
    if request.known_at is not None:
        # The points hold today's dates, which say nothing of what was believed then.
        holding = replace(ever, recorded_by=request.known_at)
    elif request.mode is Mode.HISTORY:
        holding = replace(ever, until=reach.until, unended_at=request.since)
    else:
        # The store compares to the millisecond, and a fact that ends later in this one still holds.
        holding = replace(ever, until=reach.moment, unended_at=reach.moment - timedelta(milliseconds=1))
    dense_then_sparse = _vectors(query)
    for vector in dense_then_sparse:
        yield Search(vector, holding, limit)
    # A replaced fact may be the only one in the query's words, and it leads to the one that holds.
    yield Search(dense_then_sparse[-1], ever, limit // 2)
    if policy:
        half_lives = {kind.value: policy.half_life(kind) for kind in FactType}
        decay = Decay(now=reach.now, half_life_seconds=None, by_category=half_lives, floor=policy.floor, pool=_WIDER)
        yield Search(dense_then_sparse[0], holding, limit, decay)
