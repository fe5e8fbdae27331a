"""The first stage: dense and keyword searches in the vector store, with scope, time and decay applied there."""

from collections import defaultdict
from collections.abc import Awaitable, Iterable, Sequence
from datetime import timedelta
from itertools import islice
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.facts.model import FactType
from remnant_core.facts.requests import Mode
from remnant_core.models.embedder import QueryEmbedding
from remnant_core.retrieval.decay import EPISODE
from remnant_core.retrieval.passages import SHORT_CHUNKS, Length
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
_DECAY_POOL = 32
# People tell of a day in the days after it.
_TOLD_BEFORE, _TOLD_AFTER = timedelta(days=1), timedelta(days=7)

Vector = list[float] | Sparse
# Items, best first, each with its best chunks.
Shortlist = dict[UUID, list[int]]


class Allowed(Struct, frozen=True):
    """What a request's filters let through. None where there is no filter, or where too much passes it to list."""

    episodes: list[UUID] | None = None
    facts: list[UUID] | None = None
    unlisted: bool = False


async def search_store(
    vectors: Vectors,
    reach: Reach,
    query: Query,
    embedding: Awaitable[QueryEmbedding | None],
    allowed: Allowed,
    breadth: Breadth,
) -> tuple[Shortlist, Shortlist]:
    """Episodes and facts. The keyword searches run while the model still reads the query."""
    scale = _WIDER if allowed.unlisted else 1
    within = Within(
        audiences=reach.audiences,
        kind=Kind.EPISODE,
        since=reach.request.since,
        until=reach.until,
        recorded_by=reach.request.known_at,
        items=allowed.episodes,
    )
    main: list[Search] = []
    first: list[list[Hit]] = []
    beside: list[list[Hit]] = []
    facts: list[list[Hit]] = []

    async def ask(vector: Vector | None, for_facts: Iterable[Search]) -> None:
        own = [] if vector is None else [Search(vector, within, breadth.hits * scale)]
        side = [] if vector is None else list(_side_searches(vector, within, reach, query, breadth.side * scale))
        found = iter(await _run(vectors, [*own, *side, *(for_facts if reach.request.include_semantic else ())]))
        main.extend(own)
        first.extend(islice(found, len(own)))
        beside.extend(islice(found, len(side)))
        facts.extend(found)

    types = listed(reach.request.filters.fact_type)
    ever = Within(audiences=reach.audiences, kind=Kind.FACT, categories=types, items=allowed.facts)
    sparse = Sparse(query.terms.tolist(), [1.0] * len(query.terms))
    # Keywords look at every fact: a replaced one may be the only one in the query's words, and leads to its heir.
    await ask(sparse, [Search(sparse, ever, breadth.facts * scale)])
    dense = _rounded(await embedding)
    await ask(dense, _holding_searches(dense or sparse, ever, reach, breadth.facts * scale))
    if any(hit.chunk >= SHORT_CHUNKS for hits in first for hit in hits):
        # Long episodes are in the lists, and their many chunks may have crowded the short ones out.
        short = [replace(search, within=replace(within, categories=[Length.SHORT])) for search in main]
        few = len({hit.item_id for hits in first for hit in hits}) < reach.request.top_k
        again = await _run(vectors, short + [replace(search, limit=search.limit * _WIDER) for search in main if few])
        beside += again[len(short) :] or [hits[: breadth.side * scale] for hits in first]
        first = again[: len(short)]
    return (
        fuse([*((1.0, hits) for hits in first), *((_SIDE_WEIGHT, hits) for hits in beside)], breadth.seeds * scale),
        fuse(((1.0, hits) for hits in facts), 2 * breadth.facts * scale),
    )


async def _run(vectors: Vectors, searches: list[Search]) -> list[list[Hit]]:
    found = await vectors.search(searches)
    return [_without_cut_tie(hits, search.limit) for hits, search in zip(found, searches, strict=True)]


def fuse(lists: Iterable[tuple[float, Sequence[Hit]]], limit: int) -> Shortlist:
    """Weighted reciprocal rank fusion. Equal scores share a rank, and the newer id comes first."""
    scores: dict[tuple[int, int], float] = defaultdict(float)
    ids = {}
    for weight, hits in lists:
        rank = 0
        for index, hit in enumerate(hits):
            rank = rank if hit.score == hits[rank].score else index
            ids[number := hit.item_id.int] = hit.item_id  # an integer hashes far faster than a UUID
            scores[-number, hit.chunk] -= weight / (_FUSION_OFFSET + rank)
    chunks: dict[int, list[int]] = defaultdict(list)
    for _, (number, chunk) in sorted(zip(scores.values(), scores, strict=True)):
        chunks[-number].append(chunk)
    return {ids[number]: own[:_CHUNKS_AN_EPISODE] for number, own in islice(chunks.items(), limit)}


def _without_cut_tie(hits: list[Hit], limit: int) -> list[Hit]:
    """Which of several equal hits fit under the limit depends on the store's layout, and that a rebuild changes."""
    untied = [hit for hit in hits if hit.score > hits[-1].score]
    return untied if len(hits) == limit and len(untied) >= limit // 2 else hits


def _rounded(embedding: QueryEmbedding | None) -> list[float] | None:
    """A cosine ignores length, and whole numbers are the quickest to send and to read."""
    return None if embedding is None else (embedding.vector * 10_000).round().astype(int).tolist()


def _side_searches(vector: Vector, within: Within, reach: Reach, query: Query, limit: int) -> Iterable[Search]:
    if reach.decay and (half_life := reach.decay.half_life(EPISODE)):
        # Beside the plain search, not in its place: an old memory with no rival must still be found.
        decay = Decay(now=reach.now, half_life_seconds=half_life, floor=reach.decay.floor, pool=_DECAY_POOL)
        yield Search(vector, within, limit, decay)
    if query.dates:
        since = min(date.since for date in query.dates) - _TOLD_BEFORE
        until = max(date.until for date in query.dates) + _TOLD_AFTER
        dated = replace(within, since=max(since, within.since or since), until=min(until, within.until or until))
        yield Search(vector, dated, limit)


def _holding_searches(vector: Vector, ever: Within, reach: Reach, limit: int) -> Iterable[Search]:
    """Among the facts that hold at the time asked about."""
    request, policy = reach.request, reach.decay
    if request.known_at is not None:
        # The points hold today's dates, which say nothing of what was believed then.
        holding = replace(ever, recorded_by=request.known_at)
    elif request.mode is Mode.HISTORY:
        holding = replace(ever, until=reach.until, unended_at=request.since)
    else:
        # The store compares to the millisecond, and a fact that ends later in this one still holds.
        holding = replace(ever, until=reach.moment, unended_at=reach.moment - timedelta(milliseconds=1))
    yield Search(vector, holding, limit)
    if policy:
        half_lives = {kind.value: policy.half_life(kind) for kind in FactType}
        decay = Decay(now=reach.now, half_life_seconds=None, by_category=half_lives, floor=policy.floor, pool=_WIDER)
        yield Search(vector, holding, limit, decay)
