"""Make the vector store's points match the episodes and facts in Postgres."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from uuid import UUID

import asyncpg
import msgspec
import numpy as np

from remnant_core.episodes.model import Part, Role
from remnant_core.models.embedder import Embedder
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.retrieval.embeddings import TERM, Chunk, as_floats, load_chunks, record_chunks
from remnant_core.retrieval.keywords import saturate
from remnant_core.retrieval.passages import Passage, episode_passages, fact_passages, length_of
from remnant_core.stores.points import Kind, Point, Sparse
from remnant_core.stores.vectors import Vectors

SQL = load_queries(__file__)
_PARTS = msgspec.json.Decoder(tuple[Part, ...])
# Embeddings are recorded after about this many, so that a job that is cut short loses little.
_PASSAGES_AT_ONCE = 256

MISSING, STALE, EXTRA = "missing vector", "stale vector", "vector of nothing in the log"
UNRECORDED = "missing embedding"


async def index_items(database: Database, embedder: Embedder, vectors: Vectors, ids: Collection[UUID]) -> None:
    """Upsert those that exist and delete the rest. The model reads only what has no recorded embedding."""
    async with database.connection() as connection:
        items = await connection.fetch(SQL["items"], list(ids))
        chunks = await load_chunks(connection, embedder.name, {item["text_id"] for item in items})
    # First, so that an erasure does not wait for a model that is down.
    if gone := set(ids) - {item["item_id"] for item in items}:
        await vectors.delete(list(gone))
    unread = {item["text_id"]: _passages(item) for item in items if item["text_id"] not in chunks}
    for group in _groups(unread):
        embeddings = iter(await embedder.embed([passage.text for own in group.values() for passage in own]))
        new = {key: [Chunk.of(*passage, next(embeddings)) for passage in own] for key, own in group.items()}
        async with database.connection() as connection:
            chunks |= {key: new[key] for key in await record_chunks(connection, embedder.name, new)}
    points = (point for item in items for point in _points(item, chunks.get(item["text_id"], ()), embedder.name))
    while batch := list(islice(points, _PASSAGES_AT_ONCE)):
        await vectors.upsert(batch)


async def differences(database: Database, vectors: Vectors, model: str, stream_id: UUID) -> list[tuple[UUID, str]]:
    """The items whose points are not as Postgres has them, each with the reason. Work still pending shows too."""
    stored: dict[UUID, dict[int, str]] = defaultdict(dict)
    for point in await vectors.stored(stream_id):
        stored[point.item_id][point.chunk] = point.stamp
    found = []
    for item in await database.fetch(SQL["stream"], stream_id, model):
        stamps = stored.pop(item["item_id"], {})
        expected = dict.fromkeys(range(item["chunks"]), _stamp(item, model))
        if not expected:
            found.append((item["item_id"], UNRECORDED))
        elif stamps != expected:
            found.append((item["item_id"], MISSING if expected.keys() - stamps.keys() else STALE))
    return found + [(item_id, EXTRA) for item_id in stored]


def sparse_vector(terms: bytes) -> Sparse:
    counts = np.frombuffer(terms, TERM)
    return Sparse(counts["id"].tolist(), saturate(counts["count"], counts["count"].sum()).tolist())


def _passages(item: asyncpg.Record) -> list[Passage]:
    if item["kind"] == Kind.FACT:
        return fact_passages(item["text"])
    return episode_passages(item["text"], _PARTS.decode(item["parts"]), item["title"])


def _groups(passages: dict[UUID, list[Passage]]) -> Iterator[dict[UUID, Sequence[Passage]]]:
    """An item is never split: its chunks are recorded all together or not at all."""
    group: dict[UUID, Sequence[Passage]] = {}
    size = 0
    for key, own in passages.items():
        if own:
            group[key], size = own, size + len(own)
        if size >= _PASSAGES_AT_ONCE:
            yield group
            group, size = {}, 0
    if group:
        yield group


def _points(item: asyncpg.Record, chunks: Sequence[Chunk], model: str) -> Iterator[Point]:
    kind = Kind(item["kind"])
    for index, chunk in enumerate(chunks):
        yield Point(
            item_id=item["item_id"],
            chunk=index,
            stream_id=item["stream_id"],
            audience_id=item["audience_id"],
            kind=kind,
            at=item["at"],
            ends_at=item["ends_at"],
            recorded_at=item["created_at"],
            category=item["category"] if kind is Kind.FACT else length_of(Role(item["category"]), len(chunks)),
            dense=as_floats(chunk.vector).tolist(),
            sparse=sparse_vector(chunk.terms),
            stamp=_stamp(item, model),
        )


def _stamp(item: asyncpg.Record, model: str) -> str:
    fields = [
        model,
        *(str(item[name]) for name in ("text_id", "audience_id", "at", "ends_at", "created_at", "category")),
    ]
    return hashlib.blake2b("\n".join(fields).encode(), digest_size=8).hexdigest()
