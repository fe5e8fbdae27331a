"""Run one stage: claim a stream, do a batch under a lease, and move the checkpoint."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import structlog
from structlog.contextvars import bind_contextvars

from remnant_core.errors import LeaseLost, Misconfigured, RemnantError, Unavailable
from remnant_core.log.events import Event
from remnant_core.logs import describe
from remnant_core.settings import Settings
from remnant_core.work.checkpoints import Checkpoints, Claim
from remnant_core.work.dead_letters import Outcome
from remnant_core.work.jobs import Job
from remnant_core.work.stages import StageName
from remnant_worker.cancelling import cancel
from remnant_worker.stages import Stage

log = structlog.get_logger()
# No event is to blame for these, so the work waits and nothing is set aside.
_OUTAGES = (Unavailable, Misconfigured)


class Runner:
    def __init__(
        self, stage: Stage, checkpoints: Checkpoints, settings: Settings, on_progress: Callable[[], None]
    ) -> None:
        self.name = StageName(stage.name)
        self._stage = stage
        self._checkpoints = checkpoints
        self._settings = settings
        self._on_progress = on_progress
        self._woken = asyncio.Event()
        self._jobs: set[asyncio.Task[None]] = set()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until it is cancelled. Jobs under way go on: see `drain`."""
        while True:
            self._woken.clear()
            try:
                while len(self._jobs) < self._settings.worker_concurrency:
                    if (claim := await self._checkpoints.claim(self.name)) is None:
                        break
                    self._jobs.add(task := asyncio.create_task(self._job(claim)))
                    task.add_done_callback(self._ended)
            except Exception as error:
                log.warning("cannot claim work", stage=self.name, error=describe(error))
            await self._woken.wait()

    async def drain(self, seconds: float) -> None:
        """Let running jobs end, then hand back what the rest hold, so that no stream waits for a lease to run out."""
        if self._jobs:
            _, unfinished = await asyncio.wait(self._jobs, timeout=seconds)
            await cancel(unfinished)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._jobs.discard(task)
        self.wake()

    async def _job(self, claim: Claim) -> None:
        job = claim.job
        bind_contextvars(stage=job.stage, stream_id=str(job.stream_id))
        work = asyncio.create_task(self._work(claim))
        try:
            while not (await asyncio.wait([work], timeout=self._settings.lease_seconds / 3))[0]:
                with suppress(Unavailable):
                    if not await self._checkpoints.renew(job) and not work.done():
                        raise LeaseLost("The lease ran out.")
            work.result()
        except (LeaseLost, asyncio.CancelledError):
            await cancel([work])
            log.warning("job given up")
            with suppress(RemnantError):
                await self._checkpoints.release(job)
        except Exception as error:
            log.warning("job postponed", error=describe(error))
            with suppress(RemnantError):
                await self._checkpoints.postpone(job, describe(error))

    async def _work(self, claim: Claim) -> None:
        job, outcome, started = claim.job, Outcome(), time.perf_counter()
        batch = await self._checkpoints.next_batch(claim, self._stage.batch_size)
        outcome.failed.extend(await self._isolate(job, batch.events))
        for event in await self._checkpoints.retries(job) if claim.retries else ():
            if failures := await self._isolate(job, [event]):
                outcome.failed.extend(failures)
            else:
                outcome.recovered.append(event)
        if claim.sweep:
            await self._stage.sweep(job)
        await self._checkpoints.finish(claim, batch, outcome)
        if batch.events:
            log.debug("job done", events=len(batch.events), ms=round((time.perf_counter() - started) * 1000))
            self._on_progress()

    async def _isolate(self, job: Job, events: Sequence[Event]) -> list[tuple[Event, str]]:
        """Run the events. If that fails, halve them until the ones at fault stand alone, and return those."""
        if not events:
            return []
        try:
            await self._stage.run(job, events)
        except (LeaseLost, *_OUTAGES):
            raise
        except Exception as error:
            if len(events) == 1:
                log.error("event set aside", event_id=str(events[0].event_id), error=describe(error))
                return [(events[0], describe(error))]
        else:
            return []
        half = len(events) // 2
        return await self._isolate(job, events[:half]) + await self._isolate(job, events[half:])
