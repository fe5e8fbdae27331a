"""Compare a whole stream's edges with what Postgres implies."""

from uuid import UUID

from msgspec import Struct

from remnant_core.graph.expected import expected_edges, stream_nodes
from remnant_core.postgres.database import Database
from remnant_core.stores.graph import Edge, Graph


class Differences(Struct, frozen=True):
    missing: frozenset[Edge]
    extra: frozenset[Edge]

    def __bool__(self) -> bool:
        return bool(self.missing or self.extra)

    @property
    def nodes(self) -> set[UUID]:
        """Those whose outgoing edges are wrong."""
        return {edge.source for edge in self.missing | self.extra}


async def differences(database: Database, graph: Graph, stream_id: UUID) -> Differences:
    """As things stand, so work that the link stage has yet to do shows too."""
    stored = frozenset(await graph.stream_edges(stream_id))
    nodes = await expected_edges(database, await stream_nodes(database, stream_id))
    expected = frozenset(edge for node in nodes.values() for edge in node.edges)
    return Differences(missing=expected - stored, extra=stored - expected)
