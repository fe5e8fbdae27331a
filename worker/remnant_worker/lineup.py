"""Open the stages that a worker runs, and only the stores and models that those need."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import AsyncExitStack
from functools import partial

from msgspec import Struct

from remnant_core.models.embedder import open_embedder
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.work.presence import adopt_store
from remnant_core.work.stages import StageName
from remnant_worker.stages import Stage
from remnant_worker.stages.consolidate import ConsolidateStage
from remnant_worker.stages.link import LinkStage
from remnant_worker.stages.parse import ParseStage


class Lineup(Struct, frozen=True):
    stages: list[Stage] = []
    # By store: sets it up if need be, and starts its stage again if it is new or was wiped.
    checks: dict[str, Callable[[], Awaitable[None]]] = {}


def open_lineup(database: Database, settings: Settings, names: Collection[StageName], stack: AsyncExitStack) -> Lineup:
    async def adopt(name: str, prepare: Callable[[], Awaitable[str]], stage: StageName) -> None:
        await adopt_store(database, name, await prepare(), stage)

    lineup = Lineup()
    if StageName.EMBED in names:
        # Imported here, since Qdrant's client is most of the start-up time of a worker that does not need it.
        from remnant_core.stores.vectors import open_vectors
        from remnant_worker.stages.embed import EmbedStage

        stack.push_async_callback((vectors := open_vectors(settings)).close)
        stack.push_async_callback((embedder := open_embedder(settings)).close)
        lineup.stages.append(embed := EmbedStage(database, embedder, vectors))
        lineup.checks["vectors"] = partial(adopt, "vectors", embed.prepare, StageName.EMBED)
    if StageName.PARSE in names:
        lineup.stages.append(ParseStage(database, settings))
    if StageName.LINK in names:
        stack.push_async_callback((graph := open_graph(settings, database)).close)
        lineup.stages.append(LinkStage(database, graph))
        lineup.checks["graph"] = partial(adopt, "graph", graph.prepare, StageName.LINK)
    if StageName.CONSOLIDATE in names:
        lineup.stages.append(ConsolidateStage(database, settings))
    return lineup
