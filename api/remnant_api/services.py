"""What the routes work with, opened once for a process."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from remnant_core.auth.keys import Keys
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.models.embedder import open_embedder
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.retrieval.retriever import Retriever
from remnant_core.settings import Settings
from remnant_core.stores.graph import Graph
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import Vectors, open_vectors
from remnant_core.work.wakeups import Wakeups


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    keys: Keys
    wakeups: Wakeups
    vectors: Vectors
    graph: Graph
    retriever: Retriever


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    """Only Postgres has to be up."""
    async with AsyncExitStack() as stack:
        database = await Database.from_settings(settings)
        stack.push_async_callback(database.close)
        await check_schema(database)
        await check_embedding_model(database, settings)
        wakeups, vectors, graph = Wakeups(settings), open_vectors(settings), open_graph(settings, database)
        embedder = open_embedder(settings, for_queries=True)
        retriever = Retriever(database, settings, embedder, vectors, graph)
        for part in (wakeups, vectors, graph, embedder, retriever):
            stack.push_async_callback(part.close)
        yield Services(settings, database, Keys(database), wakeups, vectors, graph, retriever)
