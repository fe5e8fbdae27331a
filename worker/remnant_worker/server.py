"""The worker process. Any number may run."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import uuid4

import structlog
import uvloop

from remnant_core import logs
from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.models.embedder import open_embedder
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.settings import Settings
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import open_vectors
from remnant_core.work.checkpoints import Checkpoints
from remnant_core.work.presence import HEARTBEAT, adopt_store, report_alive, report_gone
from remnant_core.work.stages import StageName
from remnant_core.work.wakeups import Wakeups
from remnant_worker.cancelling import cancel
from remnant_worker.runner import Runner
from remnant_worker.stages.consolidate import ConsolidateStage
from remnant_worker.stages.embed import EmbedStage
from remnant_worker.stages.link import LinkStage
from remnant_worker.stages.parse import ParseStage
from remnant_worker.sweeper import SWEEP, every, keep_retention

log = structlog.get_logger()
_DRAIN_SECONDS = 3


def serve(settings: Settings) -> None:
    logs.configure(settings, "worker")
    uvloop.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    if settings.service_key is None:
        raise Misconfigured(
            "Set REMNANT_SERVICE_KEY to the same secret as the API has, so that workers can write facts."
        )
    stopping = asyncio.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, stopping.set)

    async with AsyncExitStack() as stack:
        database = await Database.from_settings(settings)
        stack.push_async_callback(database.close)
        await check_schema(database)
        await check_embedding_model(database, settings)
        wakeups, vectors, graph = Wakeups(settings), open_vectors(settings), open_graph(settings, database)
        embedder = open_embedder(settings)
        for part in (wakeups, vectors, graph, embedder):
            stack.push_async_callback(part.close)

        embed = EmbedStage(database, embedder, vectors)
        stages = (
            embed,
            ParseStage(database, settings),
            LinkStage(database, graph),
            ConsolidateStage(database, settings),
        )
        checkpoints, worker_id = Checkpoints(database, settings), uuid4()
        runners: dict[StageName, Runner] = {}

        def wake(*names: StageName) -> None:
            for name in names or runners:
                runners[name].wake()

        for stage in stages:
            runner = Runner(stage, checkpoints, settings, partial(wake, *_FOLLOWERS[StageName(stage.name)]))
            runners[runner.name] = runner

        async def sweep() -> None:
            await checkpoints.mark_due()
            wake()

        async def adopt(name: str, prepare: Callable[[], Awaitable[str]], stage: StageName) -> None:
            await adopt_store(database, name, await prepare(), stage)

        stores = {
            "vectors": partial(adopt, "vectors", embed.prepare, StageName.EMBED),
            "graph": partial(adopt, "graph", graph.prepare, StageName.LINK),
        }
        for check in stores.values():
            with suppress(Unavailable):  # tried again at every heartbeat
                await check()
        duties: list[Coroutine[Any, Any, None]] = [
            *(runner.run() for runner in runners.values()),
            *(wakeups.listen(runner.name, runner.wake) for runner in runners.values()),
            *(every(HEARTBEAT, check, name) for name, check in stores.items()),
            every(SWEEP, sweep, "sweep"),
            every(HEARTBEAT, partial(report_alive, database, worker_id, list(runners)), "heartbeat"),
        ]
        if settings.retention_days is not None:
            duties.append(keep_retention(database, timedelta(days=settings.retention_days)))

        log.info("worker started", worker_id=str(worker_id))
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(duty) for duty in duties]
            await stopping.wait()
            await cancel(tasks)
        await asyncio.gather(*(runner.drain(_DRAIN_SECONDS) for runner in runners.values()))
        with suppress(Unavailable):
            await report_gone(database, worker_id)


# Stages that are likely to have work once a stage has done some.
_FOLLOWERS = {
    StageName.EMBED: (StageName.PARSE, StageName.LINK, StageName.CONSOLIDATE),
    StageName.PARSE: (StageName.LINK, StageName.CONSOLIDATE),
    StageName.LINK: (StageName.LINK,),
    StageName.CONSOLIDATE: (StageName.EMBED, StageName.LINK),
}
