"""Gather one request's candidates from every store that answers, and note which did not."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.auth.caller import Caller
from remnant_core.episodes.details import wanted_details
from remnant_core.errors import RemnantError, Unavailable
from remnant_core.models.embedder import Embedder, QueryEmbedding
from remnant_core.postgres.database import Database
from remnant_core.retrieval.beliefs import allowed_facts, has_fact_filters, recorded_facts, unindexed_facts
from remnant_core.retrieval.candidates import Candidate, allowed_episodes, load_candidates
from remnant_core.retrieval.from_log import RECORDED_CHUNKS, scan, search_recorded, search_unindexed
from remnant_core.retrieval.nearest import Allowed, Shortlist, search_store
from remnant_core.retrieval.neighbours import Neighbourhood, expand
from remnant_core.retrieval.query import Query, read_query, shorten
from remnant_core.retrieval.ranking import Breadth
from remnant_core.retrieval.reach import Reach, find_reach
from remnant_core.retrieval.requests import RetrieveRequest, Source
from remnant_core.stores.graph import Graph
from remnant_core.stores.vectors import Vectors

# Up to this many memories that pass a request's filters are named to the vector store. Past it, it is asked for more.
_LISTED = 2000
_GRAPH_SECONDS = 2


class Stores(Struct, frozen=True):
    database: Database
    embedder: Embedder
    vectors: Vectors
    graph: Graph


class Progress(Struct):
    """What happened on the way to an answer."""

    stages_ms: dict[str, float] = {}
    degraded: list[str] = []
    pending: int = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.stages_ms[name] = round((time.perf_counter() - started) * 1000, 2)


class Gathered(Struct, kw_only=True, frozen=True):
    reach: Reach
    query: Query
    candidates: list[Candidate]  # newest first
    neighbourhood: Neighbourhood
    fact_ids: set[UUID]


async def gather(
    stores: Stores, caller: Caller, request: RetrieveRequest, breadth: Breadth, baseline: float, progress: Progress
) -> Gathered:
    database, model = stores.database, stores.embedder.name
    embedding = asyncio.create_task(_embed(stores.embedder, request.query, progress))
    try:
        await asyncio.sleep(0)  # the model takes longest, so it starts first
        with progress.stage("wait"):
            reach = await find_reach(database, caller, request)
        query = read_query(request.query, reach.now, baseline)
        if not reach.audiences or not request.query.strip():
            await embedding
            return Gathered(reach=reach, query=query, candidates=[], neighbourhood=Neighbourhood(), fact_ids=set())
        with progress.stage("search"):
            seeds, facts, source = await _search(stores, reach, query, embedding, breadth, progress)
        query = replace(query, embedding=await embedding)
    finally:
        embedding.cancel()
    with progress.stage("log"):
        unindexed = await search_unindexed(database, stores.embedder, reach, query, breadth.seeds)
        progress.pending = unindexed.searched
        if unindexed.more:
            progress.degraded.append("backlog")
    with progress.stage("graph"):
        neighbourhood = await _expand(stores.graph, list(seeds), breadth, progress)
    with progress.stage("load"):
        shortlist = {node: [0] for node in neighbourhood.nodes} | seeds
        async with database.connection() as connection:
            found = await load_candidates(connection, reach, model, shortlist, dict.fromkeys(seeds, source))
            fact_ids = {*facts, *await unindexed_facts(connection, reach)} if request.include_semantic else set()
    found = {candidate.episode_id: candidate for candidate in unindexed.candidates} | found
    candidates = sorted(
        found.values(), key=lambda c: (c.occurred_at, c.created_at, c.position, c.episode_id), reverse=True
    )
    return Gathered(reach=reach, query=query, candidates=candidates, neighbourhood=neighbourhood, fact_ids=fact_ids)


async def _embed(embedder: Embedder, text: str, progress: Progress) -> QueryEmbedding | None:
    try:
        with progress.stage("embed"):
            return await embedder.embed_query(shorten(text)) if text.strip() else None
    except RemnantError:
        progress.degraded.append("embedder")
        return None


async def _search(
    stores: Stores,
    reach: Reach,
    query: Query,
    embedding: Awaitable[QueryEmbedding | None],
    breadth: Breadth,
    progress: Progress,
) -> tuple[Shortlist, Shortlist, Source]:
    database, model = stores.database, stores.embedder.name
    allowed = await _allowed(database, reach)
    try:
        return *await search_store(stores.vectors, reach, query, embedding, allowed, breadth), Source.QDRANT
    except Unavailable:
        progress.degraded.append("qdrant")
    query = replace(query, embedding=await embedding)
    episodes = await search_recorded(database, model, reach, query, breadth.seeds)
    async with database.connection() as connection:
        facts = await recorded_facts(connection, reach, model, RECORDED_CHUNKS)
    return episodes, scan(query, facts, 4 * breadth.facts), Source.LOG


async def _allowed(database: Database, reach: Reach) -> Allowed:
    """The vector store holds no text, so filters on text are resolved here first."""
    filters, on_facts = reach.request.filters, has_fact_filters(reach)
    on_episodes = (filters.role, filters.speaker, filters.outcome, wanted_details(filters))
    if not on_facts and all(wanted is None for wanted in on_episodes):
        return Allowed()
    async with database.snapshot() as connection:
        episodes = await allowed_episodes(connection, reach, _LISTED + 1)
        facts = await allowed_facts(connection, reach, None, _LISTED + 1) if on_facts else None
    many_episodes, many_facts = len(episodes) > _LISTED, len(facts or ()) > _LISTED
    return Allowed(None if many_episodes else episodes, None if many_facts else facts, many_episodes or many_facts)


async def _expand(graph: Graph, seeds: list[UUID], breadth: Breadth, progress: Progress) -> Neighbourhood:
    try:
        async with asyncio.timeout(_GRAPH_SECONDS):
            return await expand(graph, seeds, breadth)
    except (Unavailable, TimeoutError):
        progress.degraded.append("graph")
        return Neighbourhood()
