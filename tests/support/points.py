"""Small points and searches for tests of the vector store."""

from datetime import UTC, datetime
from uuid import uuid4

from remnant_core.stores.points import Kind, Point, Search, Sparse, Within

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
AUDIENCE = uuid4()
STREAM = uuid4()
EAST = [1.0, 0.0, 0.0]


def terms(*ids):
    return Sparse(list(ids), [1.0] * len(ids))


def point(**given):
    usual = {"item_id": uuid4(), "chunk": 0, "stream_id": STREAM, "audience_id": AUDIENCE, "kind": Kind.EPISODE}
    return Point(**{**usual, "at": NOON, "dense": EAST, "sparse": terms(1), **given})


def search(vector=EAST, limit=10, decay=None, **within):
    return Search(vector, Within(**{"audiences": [AUDIENCE], **within}), limit, decay)


async def found(vectors, *arguments, **options):
    (hits,) = await vectors.search([search(*arguments, **options)])
    return [hit.item_id for hit in hits]
