"""What the routes work with, opened once for a process."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from remnant_core.auth.keys import Keys
from remnant_core.chores import in_background
from remnant_core.episodes.groups import GroupedWrites
from remnant_core.heap import TRIM_EVERY, trim_heap
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.models.embedder import open_embedder
from remnant_core.monitoring.counters import saving_counters
from remnant_core.monitoring.tracing import sending_traces
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.retrieval.retriever import Retriever
from remnant_core.settings import Settings
from remnant_core.stores.graph import Graph
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import Vectors, open_vectors
from remnant_core.throttling.pressure import MEASURE_EVERY, Pressure
from remnant_core.throttling.rate import SHARE_EVERY, Rates
from remnant_core.work.wakeups import Wakeups


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    keys: Keys
    writes: GroupedWrites
    wakeups: Wakeups
    vectors: Vectors
    graph: Graph
    retriever: Retriever
    rates: Rates
    pressure: Pressure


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
        rates, pressure = Rates(database, settings.rate_limit_per_minute), Pressure(database, settings)
        for duty in (
            saving_counters(database),
            sending_traces(settings, database, "api"),
            in_background(SHARE_EVERY, rates.share, "rates"),
            in_background(MEASURE_EVERY, pressure.measure, "back-pressure"),
            in_background(TRIM_EVERY, trim_heap, "trim"),
        ):
            await stack.enter_async_context(duty)
        keys, writes = Keys(database), GroupedWrites(database)
        yield Services(settings, database, keys, writes, wakeups, vectors, graph, retriever, rates, pressure)
