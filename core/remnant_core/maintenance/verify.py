"""Check the log, then every projection against it. Nothing is changed, and no write is held up."""

from collections.abc import AsyncIterator, Callable, Sequence

from remnant_core.maintenance.chain import check_chain, check_strays
from remnant_core.maintenance.difference import Difference
from remnant_core.maintenance.stores import check_graph, check_vectors
from remnant_core.maintenance.streams import Stream
from remnant_core.maintenance.tables import check_tables
from remnant_core.postgres.database import Database
from remnant_core.stores.graph import Graph
from remnant_core.stores.vectors import Vectors

# Making the temporary tables costs more than replaying a small stream, so several streams share them.
_STREAMS_AT_ONCE = 50


async def verify_postgres(
    database: Database, streams: Sequence[Stream], advance: Callable[[int], None]
) -> AsyncIterator[Difference]:
    for difference in await check_strays(database):
        yield difference
    for start in range(0, len(streams), _STREAMS_AT_ONCE):
        some = streams[start : start + _STREAMS_AT_ONCE]
        async with database.snapshot() as connection:
            damage = [fault for stream in some for fault in await check_chain(connection, stream.id)]
        for difference in damage:
            yield difference
        for difference in await check_tables(database, some):
            yield difference
        advance(len(some))


async def verify_stores(
    database: Database,
    vectors: Vectors,
    model: str,
    graph: Graph,
    streams: Sequence[Stream],
    advance: Callable[[int], None],
) -> AsyncIterator[Difference]:
    for stream in streams:
        found = await check_vectors(database, vectors, model, stream) + await check_graph(database, graph, stream)
        for difference in found:
            yield difference
        advance(1)
