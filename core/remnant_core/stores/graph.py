"""The graph port. It holds ids only; labels are read from Postgres, under the caller's scope.

Every edge belongs to the node that it leaves, and to that node's stream. A node exists while an edge touches it.
"""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol
from uuid import UUID


class EdgeType(StrEnum):
    FOLLOWED_BY = "followed_by"  # episode -> episode
    COMPRESSED_INTO = "compressed_into"  # episode -> fact
    MENTIONS = "mentions"  # episode or fact -> entity
    USED = "used"  # episode -> episode or fact
    UPDATES = "updates"  # this one and the rest: fact -> fact
    EXTENDS = "extends"
    DERIVES = "derives"
    CONTRADICTS = "contradicts"
    SUPPORTS = "supports"
    MERGES = "merges"
    RELATES_TO = "relates_to"


class Edge(NamedTuple):
    source: UUID
    type: EdgeType
    target: UUID


class Graph(Protocol):
    """Each method raises `Unavailable` when the store cannot be reached."""

    async def prepare(self) -> str:
        """Create constraints and indexes. Returns an id that changes when the store is another one, or was wiped."""

    async def replace(self, stream_id: UUID, outgoing: Mapping[UUID, Collection[Edge]]) -> None:
        """Make these the only edges that leave each node, all at once."""

    async def touching(self, nodes: Collection[UUID], types: Collection[EdgeType], limit: int | None) -> list[Edge]:
        """Edges that leave or reach the nodes: at most `limit` for each node and direction, highest ids first."""

    async def around(self, episodes: Collection[UUID], steps: int, items: Collection[UUID], most: int) -> list[Edge]:
        """What a retrieval wants, in the time of one round trip.

        The FOLLOWED_BY edges within `steps` of the episodes, both ways; and every MENTIONS edge to those of the items'
        entities that at most `most` items mention.
        """

    async def stream_edges(self, stream_id: UUID) -> list[Edge]: ...

    async def ping(self) -> None: ...

    async def close(self) -> None: ...
