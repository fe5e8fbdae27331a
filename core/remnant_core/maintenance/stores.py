"""Compare the vector store and the graph with Postgres, while workers may be writing to them.

A mismatch is lag if an event that the stage has yet to process could cause it. One that a worker mends between the
looking and the asking is gone at the next look, so only what outlasts every look is a difference.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar
from uuid import UUID

from remnant_core.graph.compare import differences as graph_differences
from remnant_core.maintenance.backlog import unprocessed_items
from remnant_core.maintenance.difference import Difference
from remnant_core.maintenance.streams import Stream
from remnant_core.postgres.database import Database
from remnant_core.retrieval.indexing import differences as vector_differences
from remnant_core.stores.graph import Edge, EdgeType, Graph
from remnant_core.stores.vectors import Vectors
from remnant_core.work.stages import StageName

Mismatch = TypeVar("Mismatch")
_LOOKS = 3


async def check_vectors(database: Database, vectors: Vectors, model: str, stream: Stream) -> list[Difference]:
    async def look() -> set[tuple[UUID, str]]:
        found = set(await vector_differences(database, vectors, model, stream.id))
        lagging = await unprocessed_items(database, StageName.EMBED, stream) if found else None
        return set() if lagging is None else {(item, reason) for item, reason in found if item not in lagging}

    return [Difference("vectors", stream.id, f"{reason} for {item}") for item, reason in sorted(await _lasting(look))]


async def check_graph(database: Database, graph: Graph, stream: Stream) -> list[Difference]:
    async def look() -> set[tuple[Edge, str]]:
        found = await graph_differences(database, graph, stream.id)
        if not found or (lagging := await unprocessed_items(database, StageName.LINK, stream)) is None:
            return set()
        edges = found.missing | found.extra
        # An episode that comes or goes also changes the edge between its neighbours.
        chained = [edge for edge in edges if edge.type is EdgeType.FOLLOWED_BY and _touches(edge, lagging)]
        neighbours = {node for edge in chained for node in (edge.source, edge.target)}
        return {
            (edge, "is missing" if edge in found.missing else "is not in the log")
            for edge in edges
            if not _touches(edge, lagging) and not (edge.type is EdgeType.FOLLOWED_BY and _touches(edge, neighbours))
        }

    return [
        Difference("graph", stream.id, f"the {edge.type} edge from {edge.source} to {edge.target} {fault}")
        for edge, fault in sorted(await _lasting(look))
    ]


def _touches(edge: Edge, nodes: set[UUID]) -> bool:
    return edge.source in nodes or edge.target in nodes


async def _lasting(look: Callable[[], Awaitable[set[Mismatch]]]) -> set[Mismatch]:
    found = await look()
    for _ in range(_LOOKS - 1):
        if found:
            found &= await look()
    return found
