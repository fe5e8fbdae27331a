"""What a job does under its lease: a batch, the retries that are due and a sweep, keeping bad events apart."""

import asyncio
from collections.abc import Sequence

import structlog
from msgspec.structs import replace

from remnant_core.errors import LeaseLost, Misconfigured, Unavailable
from remnant_core.log.events import Event
from remnant_core.logs import describe
from remnant_core.monitoring.jobs import watched
from remnant_core.work.checkpoints import Batch, Checkpoints, Claim
from remnant_core.work.dead_letters import Outcome
from remnant_worker.stages import Stage

log = structlog.get_logger()
# No event is to blame for these, so the work waits and nothing is set aside.
_BLAMELESS = (LeaseLost, Unavailable, Misconfigured)

Failures = list[tuple[Event, str]]


class Attempt:
    def __init__(self, stage: Stage, checkpoints: Checkpoints, claim: Claim, quarantine: asyncio.Lock) -> None:
        self._stage = stage
        self._checkpoints = checkpoints
        self._claim = claim
        self._job = claim.job
        self._quarantine = quarantine

    async def run(self) -> int:
        """Moves the checkpoint, and returns how many events that was for."""
        claim, outcome = self._claim, Outcome()
        if claim.suspect is not None:
            log.error("event set aside after a worker's death", position=claim.suspect)
            await self._checkpoints.blame(self._job, claim.suspect)
        batch = await self._checkpoints.next_batch(claim, self._stage.batch_size)
        async with watched(self._job, batch.events, outcome):
            await self._process(batch, outcome)
        return len(batch.events)

    async def _process(self, batch: Batch, outcome: Outcome) -> None:
        claim = self._claim
        outcome.failed.extend(await (self._one_by_one if claim.wary else self._isolate)(batch.events))
        for letter in await self._checkpoints.retries(self._job) if claim.retries else ():
            if failures := await (self._one_by_one if claim.wary or letter.fatal else self._isolate)([letter.event]):
                outcome.failed.extend(failures)
            else:
                outcome.recovered.append(letter.event)
        if claim.sweep:
            try:
                await self._stage.sweep(self._job)
            except Exception:
                # A sweep that keeps failing must not hold the stream back. It stays due, and shows its error then.
                if not batch.events:
                    raise
                claim = replace(claim, sweep=False)
        await self._checkpoints.finish(claim, batch, outcome)

    async def _one_by_one(self, events: Sequence[Event]) -> Failures:
        """A death ends every job of the process, so suspects run one at a time, each named in Postgres beforehand."""
        failures: Failures = []
        for event in events:
            async with self._quarantine:
                await self._checkpoints.suspect(self._job, event)
                failures += await self._isolate([event])
                await self._checkpoints.suspect(self._job, None)
        return failures

    async def _isolate(self, events: Sequence[Event]) -> Failures:
        """Run the events. If that fails, halve them until the ones at fault stand alone, and return those."""
        if not events:
            return []
        try:
            await self._stage.run(self._job, events)
        except _BLAMELESS:
            raise
        except Exception as error:
            if len(events) == 1:
                log.error("event set aside", event_id=str(events[0].event_id), error=describe(error))
                return [(events[0], describe(error))]
        else:
            return []
        half = len(events) // 2
        return await self._isolate(events[:half]) + await self._isolate(events[half:])
