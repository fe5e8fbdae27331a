"""The worker process. Any number may run."""

import asyncio
import signal
import sys
from collections.abc import Collection, Coroutine
from contextlib import AsyncExitStack, suppress
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import uuid4

import structlog
import uvloop

from remnant_core import logs
from remnant_core.chores import every
from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.heap import TRIM_EVERY, trim_heap
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.monitoring.counters import saving_counters
from remnant_core.monitoring.tracing import sending_traces
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.settings import Settings
from remnant_core.work.checkpoints import Checkpoints
from remnant_core.work.presence import HEARTBEAT, report_alive, report_gone
from remnant_core.work.stages import StageName, chosen_stages
from remnant_core.work.wakeups import Wakeups
from remnant_worker.cancelling import cancel
from remnant_worker.lineup import open_lineup
from remnant_worker.runner import Runner
from remnant_worker.sweeper import SWEEP, end_if_frozen, keep_retention

log = structlog.get_logger()
_FROZEN_AFTER_LEASES = 10
_SWITCH_SECONDS = 0.0003
_IDLE_CONNECTION_SECONDS = 60  # a backfill opens many, and each holds some megabytes of Postgres


def serve(settings: Settings) -> None:
    logs.configure(settings, "worker")
    # The rules run in threads. At the default of 5 ms, each of a job's queries would wait that long for the GIL,
    # some of them while they hold a stream's lock against its writers.
    sys.setswitchinterval(_SWITCH_SECONDS)
    uvloop.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    names = chosen_stages(settings.worker_stages)
    if settings.service_key is None and StageName.CONSOLIDATE in names:
        raise Misconfigured(
            "Set REMNANT_SERVICE_KEY to the same secret as the API has, so that workers can write facts."
        )
    signals: asyncio.Queue[None] = asyncio.Queue()
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, signals.put_nowait, None)

    async with AsyncExitStack() as stack:
        database = await Database.from_settings(settings, _IDLE_CONNECTION_SECONDS)
        stack.push_async_callback(database.close)
        await check_schema(database)
        await check_embedding_model(database, settings)
        stack.push_async_callback((wakeups := Wakeups(settings)).close)
        await stack.enter_async_context(saving_counters(database))
        await stack.enter_async_context(sending_traces(settings, database, "worker"))
        lineup = open_lineup(database, settings, names, stack)
        checkpoints, quarantine, worker_id = Checkpoints(database, settings), asyncio.Lock(), uuid4()
        runners: dict[StageName, Runner] = {}

        def wake(*stages: StageName) -> None:
            for name in stages:
                if name in runners:
                    runners[name].wake()
                else:
                    wakeups.wake(name)

        for stage in lineup.stages:
            runner = Runner(stage, checkpoints, settings, partial(wake, *_FOLLOWERS[StageName(stage.name)]), quarantine)
            runners[runner.name] = runner
        # With no LLM, consolidation takes the cores that search is waiting for.
        if settings.llm_model is None and {StageName.EMBED, StageName.CONSOLIDATE} <= runners.keys():
            runners[StageName.CONSOLIDATE].give_way_to(runners[StageName.EMBED])

        async def sweep() -> None:
            await checkpoints.mark_due()
            wake(*runners)

        for check in lineup.checks.values():
            with suppress(Unavailable):  # tried again at every heartbeat
                await check()
        duties: list[Coroutine[Any, Any, None]] = [
            *(runner.run() for runner in runners.values()),
            *(wakeups.listen(runner.name, runner.wake) for runner in runners.values()),
            *(every(HEARTBEAT, check, name) for name, check in lineup.checks.items()),
            every(SWEEP, sweep, "sweep"),
            every(HEARTBEAT, partial(report_alive, database, worker_id, names), "heartbeat"),
            every(TRIM_EVERY, trim_heap, "trim"),
            end_if_frozen(_FROZEN_AFTER_LEASES * settings.lease_seconds),
        ]
        if settings.retention_days is not None:
            duties.append(keep_retention(database, timedelta(days=settings.retention_days)))

        log.info("worker started", worker_id=str(worker_id), stages=",".join(names))
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(duty) for duty in duties]
            await signals.get()
            await cancel(tasks)
        log.info("worker draining")
        await _drain(runners.values(), settings.drain_seconds, signals)
        with suppress(Unavailable):
            await report_gone(database, worker_id)


async def _drain(runners: Collection[Runner], seconds: float, signals: asyncio.Queue[None]) -> None:
    """A second signal ends the wait for running jobs."""
    draining = asyncio.gather(*(runner.drain(seconds) for runner in runners), return_exceptions=True)
    impatience = asyncio.create_task(signals.get())
    impatience.add_done_callback(lambda _: draining.cancel())
    with suppress(asyncio.CancelledError):
        await draining
    await cancel([impatience])


# Stages that are likely to have work once a stage has done some.
_FOLLOWERS = {
    StageName.EMBED: (StageName.PARSE, StageName.LINK, StageName.CONSOLIDATE),
    StageName.PARSE: (StageName.LINK, StageName.CONSOLIDATE),
    StageName.LINK: (StageName.LINK,),
    StageName.CONSOLIDATE: (StageName.EMBED, StageName.LINK),
}
