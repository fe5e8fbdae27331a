"""Bring the graph into line with Postgres around some episodes and facts."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from remnant_core.graph.expected import Expected, evidence, expected_edges, predecessors, users
from remnant_core.postgres.database import Database
from remnant_core.stores.graph import Edge, EdgeType, Graph

_BETWEEN_ITEMS = frozenset(EdgeType) - {EdgeType.MENTIONS}


async def relink(database: Database, graph: Graph, stream_id: UUID, items: Collection[UUID]) -> None:
    """Rewrite the edges that leave these items, which may be gone, and those that should or should not reach them.

    An edge to a fact can leave another stream, whose own job may be writing the same node. So whatever was written
    is read from Postgres once more, and written again if it has changed: the last writer is never left stale.
    """
    changed = set(items)
    while changed:
        expected = await expected_edges(database, changed)
        gone = changed - expected.keys()
        expected |= await expected_edges(database, await _pointing(database, graph, expected, gone) - changed)
        await _write(graph, stream_id, expected, gone)
        now = await expected_edges(database, expected)
        changed = {node for node in expected if now.get(node) != expected[node]}


async def _pointing(database: Database, graph: Graph, present: dict[UUID, Expected], gone: set[UUID]) -> set[UUID]:
    """The nodes whose edges to these items may be wrong."""
    facts = {node for node, expected in present.items() if expected.is_fact}
    episodes = present.keys() - facts
    looked_up = facts | gone
    reaching = set()
    for edge in await graph.touching(looked_up, _BETWEEN_ITEMS, None):
        if edge.target in looked_up:
            reaching.add(edge)
        elif edge.type is EdgeType.FOLLOWED_BY:
            # An episode can be erased before any edge reaches it. Its follower still needs a new predecessor.
            episodes.add(edge.target)
    sources = await evidence(database, facts) | dict.fromkeys(await users(database, present), False)
    # A much-repeated fact has many sources, and those already linked need no second look.
    settled = {edge for edge in reaching if sources.get(edge) is False}
    return {edge.source for edge in (reaching | sources.keys()) - settled} | await predecessors(database, episodes)


async def _write(graph: Graph, stream_id: UUID, expected: dict[UUID, Expected], gone: set[UUID]) -> None:
    by_stream = defaultdict[UUID, dict[UUID, Collection[Edge]]](dict)
    for node, state in expected.items():
        by_stream[state.stream_id][node] = state.edges
    own = by_stream.pop(stream_id, {}) | dict.fromkeys(gone, ())
    for other_stream, outgoing in by_stream.items():
        await graph.replace(other_stream, outgoing)
    await graph.replace(stream_id, own)
