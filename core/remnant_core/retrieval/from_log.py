"""Search Postgres itself: for what the vector store has not been given yet, and in its place while it is down."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

import asyncpg
import msgspec
import numpy as np
from msgspec import Struct, structs

from remnant_core.episodes.model import Part
from remnant_core.errors import RemnantError
from remnant_core.models.embedder import Embedder
from remnant_core.postgres.database import Database
from remnant_core.retrieval.candidates import SQL, TRAITS, Candidate, eligibility
from remnant_core.retrieval.embeddings import Chunk
from remnant_core.retrieval.keywords import rarity
from remnant_core.retrieval.matching import Column, cosines, term_matrix
from remnant_core.retrieval.nearest import Shortlist, fuse
from remnant_core.retrieval.passages import Passage, episode_passages
from remnant_core.retrieval.query import Query
from remnant_core.retrieval.reach import Reach
from remnant_core.retrieval.requests import Source
from remnant_core.stores.points import Hit

UNINDEXED_ITEMS = 200
UNINDEXED_BYTES = 1536 * 1024
RECORDED_CHUNKS = 5000
# How many unindexed passages the model reads while the caller waits. The others are matched by keyword alone.
READ_AT_ONCE = 12
_READ_SECONDS = 1

_PARTS = msgspec.json.Decoder(tuple[Part, ...])


class Unindexed(Struct, frozen=True):
    candidates: list[Candidate] = []
    searched: int = 0
    more: bool = False


async def search_unindexed(database: Database, embedder: Embedder, reach: Reach, query: Query, limit: int) -> Unindexed:
    """Live writes count as newer than any backfill."""
    if not reach.lags:
        return Unindexed()
    lags = zip(*map(structs.astuple, reach.lags), strict=True)
    rows = await database.fetch(SQL["unindexed"], *eligibility(reach), *lags, UNINDEXED_ITEMS + 1, UNINDEXED_BYTES)
    read = {row[0]: row for row in rows[:UNINDEXED_ITEMS] if row[-1] is not None}
    passages, chunks = await asyncio.to_thread(_cut, list(read.values()))
    keys = list(chunks)
    newest = [Hit(*key, -index) for index, key in enumerate(keys[:limit])]
    shortlist = fuse([(1.0, _best(_keyword(query, list(chunks.values())), keys, limit)), (0.4, newest)], limit)
    chosen = [(episode_id, index) for episode_id, indexes in shortlist.items() for index in indexes]
    if query.embedding is not None:
        first = chosen[:READ_AT_ONCE]
        chunks |= zip(first, await read_now(embedder, [passages[key] for key in first]), strict=True)
    candidates = {episode_id: Candidate.of(read[episode_id], Source.LOG) for episode_id in shortlist}
    for key in chosen:
        candidates[key[0]].chunks.append(chunks[key])
        candidates[key[0]].texts.append(read[key[0]][-1][slice(*passages[key].span)])
    return Unindexed(list(candidates.values()), len(read), len(read) < len(rows))


async def read_now(embedder: Embedder, passages: Sequence[Passage]) -> list[Chunk]:
    """Embeddings for this request alone. A model that fails or dawdles leaves the keywords."""
    with suppress(RemnantError, TimeoutError):
        async with asyncio.timeout(_READ_SECONDS):
            embeddings = await embedder.embed([passage.text for passage in passages])
        return [Chunk.of(*passage, embedding) for passage, embedding in zip(passages, embeddings, strict=True)]
    return [Chunk.of(*passage, None) for passage in passages]


async def search_recorded(database: Database, model: str, reach: Reach, query: Query, limit: int) -> Shortlist:
    return scan(
        query, await database.fetch(SQL["recorded"], *eligibility(reach), model, reach.streams, RECORDED_CHUNKS), limit
    )


def scan(query: Query, rows: Sequence[asyncpg.Record], limit: int) -> Shortlist:
    """The vector store's two searches, over rows of item, chunk number, vector and terms."""
    keys = [(row[0], row[1]) for row in rows]
    chunks = [Chunk(0, 0, row[2], b"", row[3]) for row in rows]
    lists = [_best(_keyword(query, chunks), keys, limit)]
    if query.embedding is not None:
        lists.append(_best(cosines(query, chunks) + 10, keys, limit))  # above zero: even a far one is the nearest
    return fuse(((1.0, hits) for hits in lists), limit)


def _cut(rows: Sequence[asyncpg.Record]) -> tuple[dict[tuple[UUID, int], Passage], dict[tuple[UUID, int], Chunk]]:
    passages = {
        (row[0], index): passage
        for row in rows
        for index, passage in enumerate(episode_passages(row[-1], _PARTS.decode(row[TRAITS]), row[TRAITS + 1]))
    }
    return passages, {key: Chunk.of(*passage, None) for key, passage in passages.items()}


def _keyword(query: Query, chunks: Sequence[Chunk]) -> Column:
    matrix = term_matrix(query, chunks)
    return matrix @ rarity((matrix > 0).sum(axis=0), len(chunks))


def _best(scores: Column, keys: Sequence[tuple[UUID, int]], limit: int) -> list[Hit]:
    order = np.argsort(-scores, kind="stable")[:limit]
    return [Hit(keys[index][0], keys[index][1], float(scores[index])) for index in order if scores[index] > 0]
