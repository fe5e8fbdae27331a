"""The edges that Postgres implies. The link stage, its sweep and `remnant verify` all take them from here."""

from collections.abc import Collection
from itertools import islice
from uuid import UUID

from msgspec import Struct

from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.stores.graph import Edge, EdgeType

SQL = load_queries(__file__)
_NODES_PER_QUERY = 2000


class Expected(Struct, frozen=True):
    """An episode or a fact, and the edges that should leave it."""

    stream_id: UUID
    is_fact: bool
    edges: frozenset[Edge]


async def expected_edges(database: Database, nodes: Collection[UUID]) -> dict[UUID, Expected]:
    """Ids that are neither an episode nor a fact any more are left out."""
    expected = {}
    remaining = iter(nodes)
    while page := list(islice(remaining, _NODES_PER_QUERY)):
        for node, stream_id, is_fact, types, targets in await database.fetch(SQL["outgoing"], page):
            pairs = zip(types or (), targets or (), strict=True)
            edges = frozenset(Edge(node, EdgeType(kind), target) for kind, target in pairs)
            expected[node] = Expected(stream_id, is_fact, edges)
    return expected


async def predecessors(database: Database, episodes: Collection[UUID]) -> set[UUID]:
    """The episode just before each of these in its thread."""
    return {row[0] for row in await database.fetch(SQL["predecessors"], list(episodes))} if episodes else set()


async def evidence(database: Database, facts: Collection[UUID]) -> dict[Edge, bool]:
    """Edges to these facts from their sources, and whether a caller also marked that source into some fact."""
    rows = await database.fetch(SQL["evidence"], list(facts)) if facts else []
    return {Edge(episode, EdgeType.COMPRESSED_INTO, fact): marked for episode, fact, marked in rows}


async def users(database: Database, memories: Collection[UUID]) -> set[Edge]:
    """Edges to these episodes and facts from the tasks that used them."""
    rows = await database.fetch(SQL["users"], list(memories)) if memories else []
    return {Edge(task, EdgeType.USED, memory) for task, memory in rows}


async def stream_nodes(database: Database, stream_id: UUID) -> list[UUID]:
    return [row[0] for row in await database.fetch(SQL["stream_nodes"], stream_id)]
