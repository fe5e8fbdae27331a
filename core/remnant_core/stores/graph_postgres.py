"""The graph as a table of edges in Postgres."""

from collections.abc import Collection, Mapping
from uuid import UUID

from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.stores.graph import Edge, EdgeType

SQL = load_queries(__file__)
_TYPES = {kind.value: kind for kind in EdgeType}


class PostgresGraph:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def prepare(self) -> str:
        """The migrations made the table, and it lives as long as the checkpoints that describe it."""
        return "postgres"

    async def replace(self, stream_id: UUID, outgoing: Mapping[UUID, Collection[Edge]]) -> None:
        if outgoing:
            edges = {edge for leaving in outgoing.values() for edge in leaving}
            columns = [[edge[field] for edge in edges] for field in range(len(Edge._fields))]
            await self._database.execute(SQL["replace"], stream_id, list(outgoing), *columns)

    async def touching(self, nodes: Collection[UUID], types: Collection[EdgeType], limit: int | None) -> list[Edge]:
        return await self._edges("touching", list(nodes), list(set(types)), limit) if nodes else []

    async def around(self, episodes: Collection[UUID], steps: int, items: Collection[UUID], most: int) -> list[Edge]:
        return await self._edges("around", list(episodes), steps, list(items), most) if episodes or items else []

    async def stream_edges(self, stream_id: UUID) -> list[Edge]:
        return await self._edges("stream_edges", stream_id)

    async def ping(self) -> None:
        await self._database.execute(SQL["ping"])

    async def close(self) -> None:
        """The pool is its owner's to close."""

    async def _edges(self, query: str, *arguments: object) -> list[Edge]:
        rows = await self._database.fetch(SQL[query], *arguments)
        return [Edge(source, _TYPES[kind], target) for source, kind, target in rows]
