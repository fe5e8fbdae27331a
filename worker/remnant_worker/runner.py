"""Run one stage: claim streams in turn, and keep each job's lease until the job has ended."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import structlog
from structlog.contextvars import bind_contextvars

from remnant_core.errors import LeaseLost, RemnantError, Unavailable
from remnant_core.logs import describe
from remnant_core.settings import Settings
from remnant_core.work.checkpoints import Checkpoints, Claim
from remnant_core.work.stages import StageName
from remnant_core.work.turns import Turns
from remnant_worker.attempt import Attempt
from remnant_worker.cancelling import cancel
from remnant_worker.stages import Stage

log = structlog.get_logger()
_AGAIN_SECONDS = 0.5
_HAND_BACK_SECONDS = 3
# A stage counts as behind for a while after it has had a full batch. After several jobs at once it does so only
# briefly, since the stage that gives way may itself have caused them.
_BEHIND_SECONDS, _CROWDED_SECONDS = 2, 0.05
_CROWDED_JOBS = 4
_GIVE_WAY_SECONDS = 10


class Runner:
    def __init__(
        self,
        stage: Stage,
        checkpoints: Checkpoints,
        settings: Settings,
        on_progress: Callable[[], None],
        quarantine: asyncio.Lock | None = None,
    ) -> None:
        """The runners of a process share one `quarantine`."""
        self.name = StageName(stage.name)
        self._stage = stage
        self._checkpoints = checkpoints
        self._settings = settings
        self._on_progress = on_progress
        self._quarantine = quarantine or asyncio.Lock()
        self._turns = Turns()
        self._woken = asyncio.Event()
        self._jobs: dict[asyncio.Task[None], Claim] = {}
        self._claiming: asyncio.Task[bool] | None = None
        self._ahead: Runner | None = None
        self._behind_until = time.monotonic()
        self._catching_up = False  # the last job began while the stage was behind
        self._held_since: float | None = None

    def give_way_to(self, other: "Runner") -> None:
        """While that stage is behind, this one starts a job only now and then."""
        self._ahead = other

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until it is cancelled. Jobs under way go on: see `drain`."""
        last_error = None
        while True:
            self._woken.clear()
            try:
                while len(self._jobs) < self._settings.worker_concurrency:
                    # Cancelled halfway, a claim could commit and leave a lease that nobody knows of.
                    self._claiming = asyncio.create_task(self._claim())
                    if not await asyncio.shield(self._claiming):
                        break
                last_error = None
            except Exception as error:
                if describe(error) != last_error:
                    log.warning("cannot claim work", stage=self.name, error=describe(error))
                last_error = describe(error)
            await self._woken.wait()

    async def drain(self, seconds: float) -> None:
        """Let running jobs end, then hand back what the rest hold, so that no stream waits for a lease to run out."""
        try:
            if self._claiming:
                await asyncio.wait([self._claiming], timeout=_HAND_BACK_SECONDS)
            if self._jobs:
                await asyncio.wait(self._jobs, timeout=seconds)
        finally:
            await cancel(self._jobs, patience=_HAND_BACK_SECONDS)

    async def _claim(self) -> bool:
        if self._gives_way(now := time.monotonic()):
            return False
        # One place is kept from backfills, so that a live write need not wait for any of their jobs.
        places = max(self._settings.worker_concurrency - 1, 1)
        room = sum(claim.backfill for claim in self._jobs.values()) < places
        if (claim := await self._checkpoints.claim(self.name, self._turns.lanes(backfill=room))) is None:
            return False
        self._held_since, self._catching_up = None, now < self._behind_until
        self._turns.served(claim.job.tenant.id, backfill=claim.backfill)
        task = asyncio.create_task(self._job(claim))
        self._jobs[task] = claim
        task.add_done_callback(self._ended)
        return True

    def _gives_way(self, now: float) -> bool:
        ahead = self._ahead
        if ahead is None or not (now < ahead._behind_until or (ahead._catching_up and ahead._jobs)):
            self._held_since = None
            return False
        self._held_since = self._held_since or now
        return now < self._held_since + _GIVE_WAY_SECONDS

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._jobs[task]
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
            await self._insist(partial(self._checkpoints.release, job))
        except Exception as error:
            await cancel([work])
            log.warning("job postponed", error=describe(error))
            await self._insist(partial(self._checkpoints.postpone, job, describe(error)))

    async def _work(self, claim: Claim) -> None:
        started = time.perf_counter()
        if events := await Attempt(self._stage, self._checkpoints, claim, self._quarantine).run():
            log.debug("job done", events=events, ms=round((time.perf_counter() - started) * 1000))
            if (full := events == self._stage.batch_size) or len(self._jobs) >= _CROWDED_JOBS:
                until = time.monotonic() + (_BEHIND_SECONDS if full else _CROWDED_SECONDS)
                self._behind_until = max(self._behind_until, until)
            self._on_progress()

    async def _insist(self, give_back: Callable[[], Awaitable[None]]) -> None:
        """Through a restart of Postgres: a lease that is left to run out stalls its stream, and counts as a death."""
        with suppress(RemnantError, TimeoutError):
            async with asyncio.timeout(self._settings.lease_seconds):
                while True:
                    with suppress(Unavailable):
                        return await give_back()
                    await asyncio.sleep(_AGAIN_SECONDS)
