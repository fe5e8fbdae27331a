"""Wait for the stages to catch up, and do the embed and link stages' work here if no worker is alive."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager

from remnant_cli.maintenance.bars import bar
from remnant_core.errors import Unavailable
from remnant_core.maintenance.backlog import backlog, clock
from remnant_core.maintenance.streams import Stream
from remnant_core.models.embedder import open_embedder
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import open_vectors
from remnant_core.work.checkpoints import Checkpoints
from remnant_core.work.presence import adopt_store, count_workers
from remnant_core.work.stages import StageName
from remnant_worker.runner import Runner
from remnant_worker.stages import Stage
from remnant_worker.stages.embed import EmbedStage
from remnant_worker.stages.link import LinkStage

_POLL_SECONDS = 0.2
_OUTAGE_SECONDS = 60


@asynccontextmanager
async def open_stages(
    database: Database, settings: Settings, names: Collection[StageName]
) -> AsyncIterator[list[Stage]]:
    """Those of the named stages that write to a store, with their stores set up as a worker would."""
    stages: list[Stage] = []
    async with AsyncExitStack() as stack:
        if StageName.EMBED in names:
            stack.push_async_callback((vectors := open_vectors(settings)).close)
            stack.push_async_callback((embedder := open_embedder(settings)).close)
            stages.append(embed := EmbedStage(database, embedder, vectors))
            await adopt_store(database, "vectors", await embed.prepare(), StageName.EMBED)
        if StageName.LINK in names:
            stack.push_async_callback((graph := open_graph(settings, database)).close)
            stages.append(LinkStage(database, graph))
            await adopt_store(database, "graph", await graph.prepare(), StageName.LINK)
        yield stages


@asynccontextmanager
async def standing_in(database: Database, settings: Settings, stages: list[Stage]) -> AsyncIterator[None]:
    checkpoints = Checkpoints(database, settings)
    runners = [Runner(stage, checkpoints, settings, on_progress=lambda: None) for stage in stages]

    async def run_when_alone() -> None:
        # Workers have the service's own settings and secrets, so the work is theirs while there are any.
        while await count_workers(database):  # noqa: ASYNC110
            await asyncio.sleep(1)
        await asyncio.gather(*(runner.run() for runner in runners), keep_waking())

    async def keep_waking() -> None:
        while True:
            await checkpoints.mark_due()
            for runner in runners:
                runner.wake()
            await asyncio.sleep(_POLL_SECONDS)

    task = asyncio.create_task(run_when_alone())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        await asyncio.gather(*(runner.drain(1) for runner in runners))


async def catch_up(database: Database, title: str, names: Collection[StageName], streams: Collection[Stream]) -> None:
    """Raises `Unavailable` if a stage has given up on an event, or waits too long for a store or a model."""
    until = await clock(database)
    left = await backlog(database, names, streams, until)
    with bar(title, left.events, "events") as advance:
        well_at, pause = time.monotonic(), _POLL_SECONDS
        while left.events:
            await asyncio.sleep(pause)
            asked_at, before = time.monotonic(), left.events
            left = await backlog(database, names, streams, until)
            # Counting a long backlog must not take the database from the work.
            pause = max(_POLL_SECONDS, 10 * (time.monotonic() - asked_at))
            advance(before - left.events)
            if left.events < before or left.outage is None:
                well_at = asked_at
            elif asked_at - well_at > _OUTAGE_SECONDS:
                raise Unavailable(left.outage)
    if left.failure:
        raise Unavailable(left.failure)
