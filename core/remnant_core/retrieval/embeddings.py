"""The `embeddings` table: what the model said about each chunk, kept so that a rebuild need not ask again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Self
from uuid import UUID

import numpy as np
from msgspec import Struct, structs

from remnant_core.models.embedder import Embedding, Floats, unit
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries
from remnant_core.text.chunks import Span
from remnant_core.text.terms import term_counts

SQL = load_queries(__file__)

VECTOR = np.dtype("<f2")
TERM = np.dtype([("id", "<u4"), ("count", "<u2")])


class Chunk(Struct, frozen=True, gc=False):
    """A span of an episode or a fact, in the packed form that the table holds."""

    start: int
    end: int
    vector: bytes  # of VECTOR; empty for text that no model has read yet
    token_bits: bytes
    terms: bytes  # of TERM

    @classmethod
    def of(cls, span: Span, text: str, embedding: Embedding | None) -> Self:
        terms = np.array(sorted(term_counts(text).items()), TERM).tobytes()
        if embedding is None:
            return cls(*span, b"", b"", terms)
        return cls(*span, embedding.vector.astype(VECTOR).tobytes(), embedding.token_bits, terms)


def as_floats(vector: bytes) -> Floats:
    return np.frombuffer(vector, VECTOR).astype(np.float32)


async def load_chunks(connection: Connection, model: str, event_ids: Iterable[UUID]) -> dict[UUID, list[Chunk]]:
    chunks = defaultdict(list)
    for event_id, *fields in await connection.fetch(SQL["load"], model, list(event_ids)):
        chunks[event_id].append(Chunk(*fields))
    return dict(chunks)


async def load_vectors(connection: Connection, model: str, event_ids: Iterable[UUID]) -> dict[UUID, Floats]:
    """One unit vector for each episode or fact wording that has been embedded: the mean of its chunks'."""
    vectors = defaultdict(list)
    for event_id, vector in await connection.fetch(SQL["vectors"], model, list(event_ids)):
        vectors[event_id].append(as_floats(vector))
    return {event_id: unit(np.mean(rows, axis=0)) for event_id, rows in vectors.items()}


async def recorded_dimensions(connection: Connection, model: str) -> int | None:
    size: int | None = await connection.fetchval(SQL["dimensions"], model)
    return size


async def record_chunks(connection: Connection, model: str, chunks: Mapping[UUID, Sequence[Chunk]]) -> set[UUID]:
    """Returns the ids whose payloads still exist. Call it outside a transaction.

    Waiting for one payload while holding others could deadlock with an erasure, so those that
    are locked are passed over, then waited for one at a time.
    """
    kept = await _insert(connection, model, chunks, "SKIP LOCKED")
    for event_id in chunks.keys() - kept:
        kept |= await _insert(connection, model, {event_id: chunks[event_id]}, "")
    return kept


async def _insert(
    connection: Connection, model: str, chunks: Mapping[UUID, Sequence[Chunk]], waiting: str
) -> set[UUID]:
    rows = [(key, index, *structs.astuple(chunk)) for key, own in chunks.items() for index, chunk in enumerate(own)]
    if not rows:
        return set()
    kept = await connection.fetch(SQL["record"].format(waiting=waiting), model, *zip(*rows, strict=True))
    return {row[0] for row in kept}
